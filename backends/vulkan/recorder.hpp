// Commands, gathered into batches and submitted to one VkQueue.
#pragma once
#include <deque>
#include <mutex>

#include "vulkan/block.hpp"
#include "vulkan/pipelines.hpp"

namespace cubex::detail::vulkan {

// Batches are numbered from 1, and each sets a timeline semaphore to its number when it ends.
using Serial = u64;

struct Place {
    VkBuffer buffer;
    u64 offset;
};

// A command is submitted at once if the device is idle. Otherwise it joins a batch, which goes when it is full, when
// a later command finds the device idle, or when someone waits for it.
class Recorder {
public:
    explicit Recorder(LogicalDevice& device);
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;
    ~Recorder();

    void dispatch(const Dispatch& work);
    void clear(Place destination, u64 bytes);
    // With `for_host`, the host may read the destination once it has waited for the batch.
    Serial copy(Place source, Place destination, u64 bytes, bool for_host);

    // Other threads may record while one waits.
    void wait(Serial serial);
    void finish();

    // Destroys a block once the commands recorded so far have ended.
    void retire(std::unique_ptr<Block> block);
    // Destroys what can be, and waits if much remains: a host that runs ahead must not fill the device with dead
    // memory.
    void reclaim();

private:
    struct Retired {
        std::unique_ptr<Block> block;
        Serial last_use;
    };

    static constexpr std::size_t batch_count = 64;

    // These need the lock.
    [[nodiscard]] std::size_t open_slot() const { return (submitted_ + 1) % batch_count; }
    [[nodiscard]] Serial last_recorded() const { return submitted_ + (recording_ ? 1 : 0); }
    VkCommandBuffer begin_command();
    Serial end_command();
    u64 place_arguments(std::span<const std::byte> block);
    void submit();
    bool has_ended(Serial serial);
    void destroy_retired();

    void block_until(Serial serial) const;

    LogicalDevice& device_;
    VkQueue queue_ = VK_NULL_HANDLE;
    Owned<VkSemaphore, &DeviceApi::vkDestroySemaphore> timeline_;
    Owned<VkCommandPool, &DeviceApi::vkDestroyCommandPool> pool_;

    std::mutex mutex_;
    std::array<VkCommandBuffer, batch_count> batches_{};
    std::unique_ptr<Block> arguments_;  // a share for each batch, for blocks too large for push constants
    Serial submitted_ = 0;
    Serial ended_ = 0;             // as last seen
    VkResult fault_ = VK_SUCCESS;  // of a batch that was lost, after which no result can be trusted
    std::deque<Retired> retired_;
    u64 retired_bytes_ = 0;

    // Of the open batch.
    bool recording_ = false;
    u32 command_count_ = 0;
    u64 argument_bytes_ = 0;
    VkPipeline bound_ = VK_NULL_HANDLE;
};

}  // namespace cubex::detail::vulkan
