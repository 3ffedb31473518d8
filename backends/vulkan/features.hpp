// The Vulkan features that cubex asks for, and which of its own they add up to.
#pragma once
#include <cubex/ir/features.hpp>
#include <string_view>
#include <vector>

#include "vulkan/api.hpp"
#include "vulkan/restraints.hpp"

namespace cubex::detail::vulkan {

class Extensions {
public:
    Extensions(const Instance& instance, VkPhysicalDevice device);
    // Those that it enables.
    explicit Extensions(const VkDeviceCreateInfo& info);

    [[nodiscard]] bool has(std::string_view name) const;

private:
    std::vector<std::string> names_;
};

// The features that a device has and cubex can use, as the chain that vkCreateDevice takes. No other is enabled, since
// some, such as robust buffer access, cost speed.
class Features {
public:
    Features(const Instance& instance, VkPhysicalDevice device, const Extensions& available,
             const Restraints& restraints);
    // Those that it enables.
    Features(const VkDeviceCreateInfo& info, const Extensions& available);
    Features(const Features&) = delete;
    Features& operator=(const Features&) = delete;

    // Vulkan's own, of all that cubex can use.
    static std::vector<const char*> names();

    // The name of a feature that every kernel needs and the device lacks, or null.
    [[nodiscard]] const char* missing() const;
    // Those of names() that it does not enable.
    [[nodiscard]] std::vector<const char*> lacking() const;
    // A set of Feature, before the device's properties have had their say.
    [[nodiscard]] u32 optional() const;

    [[nodiscard]] const VkPhysicalDeviceFeatures2* head() const { return &enabled_.core; }
    [[nodiscard]] const std::vector<const char*>& extensions() const { return extensions_; }

private:
    struct Chain {
        VkPhysicalDeviceFeatures2 core = tagged<decltype(core)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
        VkPhysicalDeviceVulkan11Features v11 =
            tagged<decltype(v11)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
        VkPhysicalDeviceVulkan12Features v12 =
            tagged<decltype(v12)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
        VkPhysicalDeviceVulkan13Features v13 =
            tagged<decltype(v13)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
        VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR shared =
            tagged<decltype(shared)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR);
        VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float =
            tagged<decltype(atomic_float)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT);
        VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT atomic_float2 =
            tagged<decltype(atomic_float2)>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT);
        VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR plane_flow = tagged<decltype(plane_flow)>(
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR);
        ReconvergenceFeatures reconvergence;
        MatrixFeatures matrices;
        Bf16Features bfloat;
        Fp8Features fp8;

        // Links the structures that the device knows, and returns their extensions.
        std::vector<const char*> link(const Extensions& available);
        // Copies one structure of another chain, which may hold only some features of a version.
        void merge(const VkBaseInStructure& given);
        // Calls `visit(name, own, other's)` for each feature that cubex can use.
        template <class Visit> void each(const Chain& other, const Visit& visit);
    };

    void take(const Chain& offered, const Restraints& restraints);

    Chain enabled_;
    std::vector<const char*> extensions_;
};

}  // namespace cubex::detail::vulkan
