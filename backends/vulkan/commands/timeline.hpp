// How far a stream has come, and when.
#pragma once
#include <deque>

#include "vulkan/device.hpp"

namespace cubex::detail::vulkan {

// Batches are numbered from 1, and each sets a timeline semaphore to its number when it ends.
using Serial = u64;

class Timeline {
public:
    explicit Timeline(const LogicalDevice& device);

    [[nodiscard]] VkSemaphore semaphore() const { return semaphore_; }
    // As last seen.
    [[nodiscard]] Serial ended() const { return ended_; }
    // Asks the driver. After a fault, which the next wait or submission reports, all have.
    bool has_ended(Serial serial);
    // It has been submitted.
    void wait(Serial serial);

private:
    void note(Serial serial);

    const LogicalDevice& device_;
    Owned<VkSemaphore, &DeviceApi::vkDestroySemaphore> semaphore_;
    std::atomic<Serial> ended_ = 0;
};

// Queries that each hold a reading of the device's clock. One thread at a time.
class Stamps {
public:
    struct Stamp {
        VkQueryPool pool = VK_NULL_HANDLE;
        u32 index = 0;
    };

    explicit Stamps(const LogicalDevice& device) : device_(device) {}

    // Records the taking of one, after all earlier work.
    Stamp write(VkCommandBuffer commands);
    void give_back(Stamp stamp) { free_.push_back(stamp); }

    // Both have been taken. Any thread may call this.
    [[nodiscard]] double seconds_between(Stamp start, Stamp end) const;

private:
    const LogicalDevice& device_;
    std::deque<Owned<VkQueryPool, &DeviceApi::vkDestroyQueryPool>> pools_;
    std::vector<Stamp> free_;
};

}  // namespace cubex::detail::vulkan
