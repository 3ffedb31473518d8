#include "vulkan/commands/tape.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "common/arithmetic.hpp"
#include "vulkan/pipelines.hpp"

namespace cubex::detail::vulkan {
namespace {

constexpr u64 page_bytes = 64 << 10;
constexpr u64 argument_alignment = 64;

struct Scope {
    VkPipelineStageFlags stages;
    VkAccessFlags writes;
    VkAccessFlags reads;
};

constexpr Scope kernels{VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT, VK_ACCESS_SHADER_READ_BIT};
constexpr Scope own_work{VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
                         VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
                         VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT};
constexpr Scope any_work{VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT, VK_ACCESS_MEMORY_READ_BIT};
constexpr Scope any_work_and_host{any_work.stages | VK_PIPELINE_STAGE_HOST_BIT, any_work.writes, any_work.reads};
constexpr Scope host{VK_PIPELINE_STAGE_HOST_BIT, 0, VK_ACCESS_HOST_READ_BIT};

// It reaches back to the queue's earlier command buffers too.
void barrier(const DeviceApi& api, VkCommandBuffer commands, Scope earlier, Scope later) {
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, earlier.writes, later.writes | later.reads};
    api.vkCmdPipelineBarrier(commands, earlier.stages, later.stages, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

const Block& block_of(Region region) { return static_cast<const Block&>(*region.allocation); }
VkDeviceSize offset_of(Region region) { return block_of(region).offset + region.offset; }

}  // namespace

void Tape::rewind() {
    bound_ = VK_NULL_HANDLE;
    follows_kernel_ = has_barrier_ = overlaps_ = false;
    placed_ = 0;
}

// Between two kernels only kernels need ordering: the barrier before the first saw to all earlier transfers.
void Tape::before(bool is_kernel) {
    if (std::exchange(overlaps_, false) && has_barrier_ && (is_kernel || overlaps_transfers)) {
        follows_kernel_ = follows_kernel_ && is_kernel;
        return;
    }
    const Scope own = is_kernel && follows_kernel_ && !overlaps_transfers ? kernels : own_work;
    barrier(device_, commands, shared ? any_work : own, own);
    follows_kernel_ = is_kernel;
    has_barrier_ = true;
}

void Tape::after() const {
    if (shared) barrier(device_, commands, own_work, any_work_and_host);
}

void Tape::publish() const { barrier(device_, commands, own_work, host); }

u64 Tape::place(std::span<const std::byte> block) {
    if (placed_ % page_bytes + block.size() > page_bytes) placed_ = round_up(placed_, page_bytes);
    if (placed_ / page_bytes == pages_.size()) {
        std::unique_ptr<Block> page = mapped_.allocate(page_bytes, Heap::Use::arguments);
        if (!page) device_.check(VK_ERROR_OUT_OF_DEVICE_MEMORY, "allocating room for arguments");
        pages_.push_back(std::move(page));
    }
    const Region room{pages_[placed_ / page_bytes].get(), placed_ % page_bytes, block.size()};
    std::memcpy(on_host(room), block.data(), block.size());
    placed_ += round_up(block.size(), argument_alignment);
    return address_of(room);
}

void Tape::dispatch(const Dispatch& work) {
    const auto& pipeline = static_cast<const Pipeline&>(work.program);
    const bool overflows = work.block.size() > push_constant_bytes;
    const u64 address = overflows ? place(work.block) : 0;
    std::span<const std::byte> constants = overflows ? std::as_bytes(std::span(&address, 1)) : work.block;
    // The whole range is set once, since a module may declare more than it reads.
    std::array<std::byte, push_constant_bytes> padded;
    if (shared || bound_ == VK_NULL_HANDLE || constants.size() % 4 != 0) {
        std::fill(std::ranges::copy(constants, padded.begin()).out, padded.end(), std::byte{});
        constants = padded;
    }
    before(true);
    if (shared || bound_ != pipeline.handle) {
        bound_ = pipeline.handle;
        device_.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, bound_);
    }
    if (!constants.empty())
        device_.vkCmdPushConstants(commands,
                                   pipeline.layout,
                                   VK_SHADER_STAGE_COMPUTE_BIT,
                                   0,
                                   static_cast<u32>(constants.size()),
                                   constants.data());
    device_.vkCmdDispatch(commands, work.count[0], work.count[1], work.count[2]);
    after();
}

void Tape::copy(Region source, Region destination) {
    const VkBufferCopy part{offset_of(source), offset_of(destination), source.bytes};
    before(false);
    device_.vkCmdCopyBuffer(commands, block_of(source).buffer, block_of(destination).buffer, 1, &part);
    after();
}

void Tape::fill(Region destination, u32 word) {
    before(false);
    device_.vkCmdFillBuffer(commands, block_of(destination).buffer, offset_of(destination), destination.bytes, word);
    after();
}

CommandPool::CommandPool(const LogicalDevice& device) : device_(device), pool_(device) {
    auto info = tagged<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
    info.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT;
    info.queueFamilyIndex = device.gpu.queue_family;
    device.check(pool_.create(device.vkCreateCommandPool, info), "making a command pool");
}

VkCommandBuffer CommandPool::allocate() {
    auto info = tagged<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
    info.commandPool = pool_;
    info.commandBufferCount = 1;
    VkCommandBuffer commands = VK_NULL_HANDLE;
    device_.check(device_.vkAllocateCommandBuffers(device_.handle, &info, &commands), "making a command buffer");
    return commands;
}

void CommandPool::begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage) const {
    auto info = tagged<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
    info.flags = usage;
    device_.check(device_.vkBeginCommandBuffer(commands, &info), "starting a command buffer");
}

}  // namespace cubex::detail::vulkan
