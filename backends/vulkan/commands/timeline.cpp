#include "vulkan/commands/timeline.hpp"

#include "common/errors.hpp"

namespace cubex::detail::vulkan {
namespace {

constexpr u32 stamps_per_pool = 128;

}  // namespace

Timeline::Timeline(const LogicalDevice& device) : device_(device), semaphore_(device) {
    auto type = tagged<VkSemaphoreTypeCreateInfo>(VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    type.semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE;
    auto info = tagged<VkSemaphoreCreateInfo>(VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO);
    info.pNext = &type;
    device.check(semaphore_.create(device.vkCreateSemaphore, info), "making a semaphore");
}

void Timeline::note(Serial serial) {
    for (Serial seen = ended_; seen < serial && !ended_.compare_exchange_weak(seen, serial);) {
    }
}

bool Timeline::has_ended(Serial serial) {
    if (ended_ >= serial) return true;
    Serial value = 0;
    if (device_.vkGetSemaphoreCounterValue(device_.handle, semaphore_, &value) == VK_ERROR_DEVICE_LOST) return true;
    note(value);
    return value >= serial;
}

void Timeline::wait(Serial serial) {
    VkSemaphore timeline = semaphore_;
    const VkSemaphoreWaitInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &timeline, &serial};
    device_.check(device_.vkWaitSemaphores(device_.handle, &info, ~u64{0}), "queued work");
    note(serial);
}

Stamps::Stamp Stamps::write(VkCommandBuffer commands) {
    if (device_.gpu.clock_bits == 0) return {};
    if (free_.empty()) {
        auto info = tagged<VkQueryPoolCreateInfo>(VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO);
        info.queryType = VK_QUERY_TYPE_TIMESTAMP;
        info.queryCount = stamps_per_pool;
        device_.check(pools_.emplace_back(device_).create(device_.vkCreateQueryPool, info), "making a query pool");
        free_.reserve(pools_.size() * stamps_per_pool);
        for (u32 index = 0; index < stamps_per_pool; ++index) free_.push_back({pools_.back(), index});
    }
    const Stamp stamp = free_.back();
    free_.pop_back();
    device_.vkCmdResetQueryPool(commands, stamp.pool, stamp.index, 1);
    device_.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, stamp.pool, stamp.index);
    return stamp;
}

double Stamps::seconds_between(Stamp start, Stamp end) const {
    const Gpu& gpu = device_.gpu;
    if (gpu.clock_bits == 0) fail(ErrorCode::invalid_argument, {gpu.label(), " has no clock for its compute queue"});
    const auto read = [&](Stamp stamp) {
        constexpr VkQueryResultFlags how = VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT;
        u64 ticks = 0;
        device_.check(device_.vkGetQueryPoolResults(device_.handle,
                                                    stamp.pool,
                                                    stamp.index,
                                                    1,
                                                    sizeof ticks,
                                                    &ticks,
                                                    sizeof ticks,
                                                    how),
                      "reading a time");
        return ticks;
    };
    // The clock may be narrower than 64 bits, and may have wrapped.
    const u32 unused = 64 - gpu.clock_bits;
    const i64 ticks = static_cast<i64>((read(end) - read(start)) << unused) >> unused;
    return static_cast<double>(ticks) * gpu.clock_period * 1e-9;
}

}  // namespace cubex::detail::vulkan
