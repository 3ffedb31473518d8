#include "vulkan/recorder.hpp"

#include <cstring>

#include "common/arithmetic.hpp"

namespace cubex::detail::vulkan {
namespace {

constexpr u32 commands_per_batch = 64;
constexpr u64 argument_bytes_per_batch = u64{64} << 10;
constexpr u64 argument_alignment = 64;
constexpr u64 max_retired_bytes = u64{256} << 20;

constexpr VkPipelineStageFlags work_stages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags work_writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
constexpr VkAccessFlags work_reads = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;

// Orders what follows after all earlier work on the queue, that of earlier batches included.
void barrier(const DeviceApi& api, VkCommandBuffer commands, VkPipelineStageFlags stages, VkAccessFlags access) {
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, work_writes, access};
    api.vkCmdPipelineBarrier(commands, work_stages, stages, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

}  // namespace

Recorder::Recorder(LogicalDevice& device) : device_(device), timeline_(device), pool_(device) {
    device.vkGetDeviceQueue(device.handle, device.gpu.queue_family, 0, &queue_);

    auto type = tagged<VkSemaphoreTypeCreateInfo>(VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    type.semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE;
    auto semaphore = tagged<VkSemaphoreCreateInfo>(VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO);
    semaphore.pNext = &type;
    device.check(timeline_.create(device.vkCreateSemaphore, semaphore), "making a semaphore");

    auto pool = tagged<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
    pool.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT;
    pool.queueFamilyIndex = device.gpu.queue_family;
    device.check(pool_.create(device.vkCreateCommandPool, pool), "making a command pool");

    auto buffers = tagged<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
    buffers.commandPool = pool_;
    buffers.commandBufferCount = batch_count;
    device.check(device.vkAllocateCommandBuffers(device.handle, &buffers, batches_.data()), "making command buffers");
}

Recorder::~Recorder() { device_.vkQueueWaitIdle(queue_); }

bool Recorder::has_ended(Serial serial) {
    // A failure here is left for the next wait or submission to report.
    u64 value = 0;
    if (ended_ < serial && device_.vkGetSemaphoreCounterValue(device_.handle, timeline_, &value) == VK_SUCCESS)
        ended_ = value;
    return ended_ >= serial;
}

void Recorder::block_until(Serial serial) const {
    VkSemaphore timeline = timeline_;
    const VkSemaphoreWaitInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &timeline, &serial};
    device_.check(device_.vkWaitSemaphores(device_.handle, &info, ~u64{0}), "queued work");
}

VkCommandBuffer Recorder::begin_command() {
    device_.check(fault_, "queued work");
    VkCommandBuffer commands = batches_[open_slot()];
    if (!recording_) {
        // The only wait in a launch, for a host that is a whole ring of batches ahead.
        if (submitted_ >= batch_count && !has_ended(submitted_ + 1 - batch_count))
            block_until(submitted_ + 1 - batch_count);
        auto info = tagged<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
        info.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
        device_.check(device_.vkBeginCommandBuffer(commands, &info), "starting a batch");
        recording_ = true;
    }
    barrier(device_, commands, work_stages, work_reads | work_writes);
    return commands;
}

Serial Recorder::end_command() {
    const Serial serial = last_recorded();
    const bool full =
        ++command_count_ == commands_per_batch || argument_bytes_ + max_argument_bytes > argument_bytes_per_batch;
    if (full || has_ended(submitted_)) submit();
    return serial;
}

void Recorder::submit() {
    VkCommandBuffer commands = batches_[open_slot()];
    VkSemaphore timeline = timeline_;
    const Serial serial = submitted_ + 1;
    auto values = tagged<VkTimelineSemaphoreSubmitInfo>(VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    values.signalSemaphoreValueCount = 1;
    values.pSignalSemaphoreValues = &serial;
    auto info = tagged<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
    info.pNext = &values;
    info.commandBufferCount = 1;
    info.pCommandBuffers = &commands;
    info.signalSemaphoreCount = 1;
    info.pSignalSemaphores = &timeline;

    recording_ = false;
    command_count_ = 0;
    argument_bytes_ = 0;
    bound_ = VK_NULL_HANDLE;
    fault_ = device_.vkEndCommandBuffer(commands);
    if (fault_ == VK_SUCCESS) fault_ = device_.vkQueueSubmit(queue_, 1, &info, VK_NULL_HANDLE);
    device_.check(fault_, "submitting a batch");
    submitted_ = serial;
}

u64 Recorder::place_arguments(std::span<const std::byte> block) {
    if (!arguments_) arguments_ = Block::make(device_, batch_count * argument_bytes_per_batch, Block::Use::arguments);
    const u64 offset = open_slot() * argument_bytes_per_batch + argument_bytes_;
    std::memcpy(arguments_->mapped() + offset, block.data(), block.size());
    argument_bytes_ += round_up(block.size(), argument_alignment);
    return arguments_->address() + offset;
}

void Recorder::dispatch(const Dispatch& work) {
    const auto& pipeline = static_cast<const Pipeline&>(work.program);
    const std::scoped_lock lock(mutex_);
    VkCommandBuffer commands = begin_command();

    // The whole range is always set, since a module may declare more than it reads.
    std::byte constants[push_constant_bytes] = {};
    if (work.block.size() > push_constant_bytes) {
        const u64 address = place_arguments(work.block);
        std::memcpy(constants, &address, sizeof address);
    } else {
        std::memcpy(constants, work.block.data(), work.block.size());
    }
    if (bound_ != pipeline.handle) {
        bound_ = pipeline.handle;
        device_.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, bound_);
    }
    device_.vkCmdPushConstants(commands, pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants, constants);
    device_.vkCmdDispatch(commands, work.count[0], work.count[1], work.count[2]);
    end_command();
}

void Recorder::clear(Place destination, u64 bytes) {
    const std::scoped_lock lock(mutex_);
    device_.vkCmdFillBuffer(begin_command(), destination.buffer, destination.offset, bytes, 0);
    end_command();
}

Serial Recorder::copy(Place source, Place destination, u64 bytes, bool for_host) {
    const std::scoped_lock lock(mutex_);
    VkCommandBuffer commands = begin_command();
    const VkBufferCopy region{source.offset, destination.offset, bytes};
    device_.vkCmdCopyBuffer(commands, source.buffer, destination.buffer, 1, &region);
    if (for_host) barrier(device_, commands, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    return end_command();
}

void Recorder::wait(Serial serial) {
    std::unique_lock lock(mutex_);
    device_.check(fault_, "queued work");
    if (serial > submitted_) submit();
    lock.unlock();
    block_until(serial);
    lock.lock();
    destroy_retired();
}

void Recorder::finish() {
    std::unique_lock lock(mutex_);
    const Serial serial = last_recorded();
    lock.unlock();
    wait(serial);
}

void Recorder::destroy_retired() {
    while (!retired_.empty() && has_ended(retired_.front().last_use)) {
        retired_bytes_ -= retired_.front().block->bytes();
        retired_.pop_front();
    }
}

void Recorder::retire(std::unique_ptr<Block> block) {
    const std::scoped_lock lock(mutex_);
    retired_bytes_ += block->bytes();
    retired_.push_back({std::move(block), last_recorded()});
    destroy_retired();
}

void Recorder::reclaim() {
    std::unique_lock lock(mutex_);
    destroy_retired();
    if (retired_bytes_ <= max_retired_bytes) return;
    const Serial serial = retired_.back().last_use;
    lock.unlock();
    wait(serial);
}

}  // namespace cubex::detail::vulkan
