// Buffers, with memory from VulkanMemoryAllocator.
#pragma once
#include "vulkan/device.hpp"

namespace cubex::detail::vulkan {

// Part or all of a VkBuffer.
struct Block : Allocation {
    VkBuffer buffer = VK_NULL_HANDLE;
    VkDeviceSize offset = 0;
};

class Heap {
public:
    enum class Use : u8 {
        device,
        pinned,     // mapped and coherent, for the host to read and write
        arguments,  // likewise, for the host to write and kernels to read
    };

    explicit Heap(const LogicalDevice& device) : device_(device) {}

    // Null if there is no room.
    std::unique_ptr<Block> allocate(u64 bytes, Use use);
    u64 reserved_bytes();
    void trim();

private:
    struct Allocator;

    const LogicalDevice& device_;
    std::mutex mutex_;
    std::shared_ptr<Allocator> allocator_;  // shared with its blocks
};

u64 buffer_address(const LogicalDevice& device, VkBuffer buffer);

}  // namespace cubex::detail::vulkan
