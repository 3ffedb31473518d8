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
    Gpu(const Instance& functions, VkPhysicalDevice physical, const std::optional<VulkanDevice>& callers);

    std::unique_ptr<Context> open() override;
    [[nodiscard]] bool runs(const Platform& /*platform*/) const override { return true; }
    [[nodiscard]] std::string lack_of_code(const Variant& /*variant*/) const override {
        return "it was not compiled for Vulkan";
    }

    // Throws unless `result` is success.
    void check(VkResult result, const char* action) const;

    const Instance instance;
    VkPhysicalDevice handle;
    const std::optional<VulkanDevice> adopted;
    const Extensions extensions;
    const Features features;
    VkPhysicalDeviceType type = VK_PHYSICAL_DEVICE_TYPE_OTHER;
    u32 queue_family = 0;
    u32 queue_count = 1;
    u32 clock_bits = 0;       // 0 if its queues have no clock
    double clock_period = 0;  // in nanoseconds
    Digest driver_digest;
    u32 max_pinned_planes = 0;       // in a cube whose plane size is pinned; 0 if it cannot be
    bool plane_size_varies = false;  // unless it is pinned

private:
    void read_properties();
    void read_matrices();
    void read_memory(u64 largest);
    [[nodiscard]] u32 count_cores() const;
    void choose_queues();
};

}  // namespace cubex::detail::vulkan
