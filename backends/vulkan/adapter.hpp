// One physical device of Vulkan.
#pragma once
#include "common/backend.hpp"
#include "vulkan/features.hpp"

namespace cubex::detail::vulkan {

// Sizes are rounded up to this, so that every buffer ends on a whole line.
inline constexpr u64 allocation_granule = 16;

class Gpu final : public Adapter {
public:
    // Throws if the device, which has Vulkan 1.3, lacks something that every kernel needs.
    Gpu(const Instance& functions, VkPhysicalDevice physical);

    std::unique_ptr<Context> open() override;

    // Throws unless `result` is success.
    void check(VkResult result, const char* action) const;

    const Instance instance;
    VkPhysicalDevice handle;
    const Extensions extensions;
    const Features features;
    VkPhysicalDeviceMemoryProperties memory{};
    VkPhysicalDeviceType type = VK_PHYSICAL_DEVICE_TYPE_OTHER;
    u32 queue_family = 0;
    u32 max_allocations = 0;
    u32 max_pinned_planes = 0;       // in a cube whose plane size is pinned; 0 if it cannot be
    bool plane_size_varies = false;  // unless it is pinned
    // The contents of the pipeline cache while the device is closed.
    std::vector<std::byte> saved_pipelines;

private:
    void read_properties();
    void read_memory(u64 largest);
    [[nodiscard]] u32 count_cores() const;
    [[nodiscard]] u32 find_queue_family() const;
};

}  // namespace cubex::detail::vulkan
