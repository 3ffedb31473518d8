// One physical device of Vulkan.
#pragma once
#include <cubex/interop/vulkan.hpp>
#include <cubex/ir/digest.hpp>

#include "common/backend.hpp"
#include "vulkan/features.hpp"

namespace cubex::detail::vulkan {

// Sizes are rounded up to this, so that every buffer ends on a whole line.
inline constexpr u64 allocation_granule = 16;
// Streams past this many share them.
inline constexpr u32 max_queues = 4;

class Gpu final : public Adapter {
public:
    // Throws if the device, or the caller's VkDevice of it, lacks something that every kernel needs.
    Gpu(const Instance& functions, VkPhysicalDevice physical, const std::optional<VulkanDevice>& callers,
        const Restraints& restraints = {});

    std::unique_ptr<Context> open() override;
    [[nodiscard]] bool runs(const Platform& /*platform*/) const override { return true; }
    [[nodiscard]] std::string lack_of_code(const Variant& /*variant*/) const override {
        return "it was not compiled for Vulkan";
    }

    [[nodiscard]] Details details() const override;

    bool suits_planes(const Variant& variant, const Image& image, Objection& object) const override;
    [[nodiscard]] u32 plane_for(const Variant& variant, const Image& image, u64 units) const;

    // Throws unless `result` is success.
    void check(VkResult result, const char* action) const;

    const Instance instance;
    VkPhysicalDevice handle;
    const std::optional<VulkanDevice> adopted;
    const Extensions extensions;
    const Features features;
    VkPhysicalDeviceType type = VK_PHYSICAL_DEVICE_TYPE_OTHER;
    u32 vendor = 0;
    u32 queue_family = 0;
    u32 queue_count = 1;
    u32 clock_bits = 0;       // 0 if its queues have no clock
    double clock_period = 0;  // in nanoseconds
    Digest driver_digest;
    u32 max_pinned_planes = 0;       // in a cube whose plane size is pinned; 0 if it cannot be
    bool plane_size_varies = false;  // unless it is pinned
    bool sets_rounding = false;      // whether a module may ask for rounding to nearest
    Triple float_product{};          // rows, columns and depth
    Triple integer_product{};
    u32 matrix_plane = 0;  // the plane size of an image that has feature_shared_matrices
    u32 shares_down = 1;   // of the planes that then stand for one of 32, those that share a fragment's rows

private:
    void read_properties(const Restraints& restraints);
    void read_float_controls(const VkPhysicalDeviceVulkan12Properties& controls, const Restraints& restraints);
    void read_matrices(const Restraints& restraints);
    void choose_matrix_plane();
    [[nodiscard]] bool would_spill(const Image& image, u32 plane) const;
    void read_memory(u64 largest);
    [[nodiscard]] u32 count_cores() const;
    void choose_queues();
};

}  // namespace cubex::detail::vulkan
