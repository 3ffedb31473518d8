// A VkBuffer with memory of its own.
#pragma once
#include "vulkan/device.hpp"

namespace cubex::detail::vulkan {

class Block {
public:
    enum class Use : u8 {
        device,     // a user's buffer
        staging,    // mapped, for the host to read and write
        arguments,  // mapped, for the host to write and kernels to read
    };

    // Null if there is no room.
    static std::unique_ptr<Block> try_make(LogicalDevice& device, u64 size, Use use);
    static std::unique_ptr<Block> make(LogicalDevice& device, u64 size, Use use);

    explicit Block(LogicalDevice& device) : device_(device), memory_(device), buffer_(device) { ++device.allocations; }
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    ~Block() { --device_.allocations; }

    [[nodiscard]] VkBuffer buffer() const { return buffer_; }
    [[nodiscard]] u64 bytes() const { return bytes_; }
    [[nodiscard]] u64 address() const { return address_; }
    // Coherent, so it needs no flushing.
    [[nodiscard]] std::byte* mapped() const { return static_cast<std::byte*>(mapped_); }

private:
    bool allocate(const VkMemoryRequirements& needs, Use use);

    LogicalDevice& device_;
    Owned<VkDeviceMemory, &DeviceApi::vkFreeMemory> memory_;
    Owned<VkBuffer, &DeviceApi::vkDestroyBuffer> buffer_;
    u64 bytes_ = 0;
    u64 address_ = 0;
    void* mapped_ = nullptr;
};

}  // namespace cubex::detail::vulkan
