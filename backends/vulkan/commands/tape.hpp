// Commands, written into a VkCommandBuffer with the barriers that put them in order.
#pragma once
#include "vulkan/heap.hpp"

namespace cubex::detail::vulkan {

// One thread at a time.
class Tape final : public Commands {
public:
    // `mapped` gives room for argument blocks that are too large for push constants.
    Tape(const LogicalDevice& device, Heap& mapped) : device_(device), mapped_(mapped) {}

    // Starts afresh. What it recorded before has ended.
    void rewind();

    void dispatch(const Dispatch& work) override;
    void copy(Region source, Region destination) override;
    void fill(Region destination, u32 word) override;
    void overlap_next() override { overlaps_ = true; }
    // Lets the host read what was written.
    void publish() const;

    VkCommandBuffer commands = VK_NULL_HANDLE;
    // Whether others record here too. Each command is then ordered with all of theirs, and binds its own pipeline.
    bool shared = false;
    // Whether a copy or a fill may overlap kernels, so that the barrier before those must hold it back too.
    bool overlaps_transfers = false;

private:
    void before(bool is_kernel);
    void after() const;
    u64 place(std::span<const std::byte> block);

    const LogicalDevice& device_;
    Heap& mapped_;
    VkPipeline bound_ = VK_NULL_HANDLE;
    bool follows_kernel_ = false;  // and no transfer since the last barrier
    bool has_barrier_ = false;
    bool overlaps_ = false;
    std::vector<std::unique_ptr<Block>> pages_;
    u64 placed_ = 0;  // bytes, over all pages
};

// A pool whose buffers can be begun again one by one. One thread at a time.
class CommandPool {
public:
    explicit CommandPool(const LogicalDevice& device);

    VkCommandBuffer allocate();
    void begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage) const;

private:
    const LogicalDevice& device_;
    Owned<VkCommandPool, &DeviceApi::vkDestroyCommandPool> pool_;
};

}  // namespace cubex::detail::vulkan
