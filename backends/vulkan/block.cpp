#include "vulkan/block.hpp"

#include "common/arithmetic.hpp"

namespace cubex::detail::vulkan {
namespace {

constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags mappable = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

// The kinds of memory to try, in order. Every device has the last.
std::span<const VkMemoryPropertyFlags> kinds_for(Block::Use use) {
    static constexpr VkMemoryPropertyFlags device[] = {local};
    static constexpr VkMemoryPropertyFlags staging[] = {mappable | cached, mappable};
    static constexpr VkMemoryPropertyFlags arguments[] = {mappable | local, mappable};
    if (use == Block::Use::device) return device;
    return use == Block::Use::staging ? staging : arguments;
}

// Types are listed plainest first, so the first that serves is the best.
std::optional<u32> find_type(const VkPhysicalDeviceMemoryProperties& memory, const VkMemoryRequirements& needs,
                             VkMemoryPropertyFlags kind) {
    for (u32 index = 0; index < memory.memoryTypeCount; ++index) {
        const VkMemoryType& type = memory.memoryTypes[index];
        const bool allowed = (needs.memoryTypeBits >> index & 1) != 0;
        // Any other property would need a feature that is not enabled.
        const bool plain = (type.propertyFlags & ~(local | mappable | cached)) == 0;
        const bool roomy = needs.size <= memory.memoryHeaps[type.heapIndex].size;
        if (allowed && plain && roomy && (type.propertyFlags & kind) == kind) return index;
    }
    return std::nullopt;
}

bool no_room(VkResult result) {
    return result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY ||
           result == VK_ERROR_TOO_MANY_OBJECTS;
}

}  // namespace

bool Block::allocate(const VkMemoryRequirements& needs, Use use) {
    auto flags = tagged<VkMemoryAllocateFlagsInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
    flags.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
    auto info = tagged<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
    info.pNext = &flags;
    info.allocationSize = needs.size;
    for (const VkMemoryPropertyFlags kind : kinds_for(use)) {
        const std::optional<u32> type = find_type(device_.gpu.memory, needs, kind);
        if (!type) continue;
        info.memoryTypeIndex = *type;
        const VkResult result = memory_.create(device_.vkAllocateMemory, info);
        if (no_room(result)) continue;
        device_.check(result, "an allocation");
        return true;
    }
    return false;
}

std::unique_ptr<Block> Block::try_make(LogicalDevice& device, u64 size, Use use) {
    auto block = std::make_unique<Block>(device);
    if (device.allocations > device.gpu.max_allocations) return nullptr;

    auto info = tagged<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
    info.size = block->bytes_ = round_up(size, allocation_granule);
    info.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    const VkResult result = block->buffer_.create(device.vkCreateBuffer, info);
    if (no_room(result)) return nullptr;
    device.check(result, "making a buffer");

    VkMemoryRequirements needs{};
    device.vkGetBufferMemoryRequirements(device.handle, block->buffer_, &needs);
    if (!block->allocate(needs, use)) return nullptr;
    device.check(device.vkBindBufferMemory(device.handle, block->buffer_, block->memory_, 0), "binding memory");

    auto query = tagged<VkBufferDeviceAddressInfo>(VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO);
    query.buffer = block->buffer_;
    block->address_ = device.vkGetBufferDeviceAddress(device.handle, &query);
    if (use != Use::device) {
        device.check(device.vkMapMemory(device.handle, block->memory_, 0, VK_WHOLE_SIZE, 0, &block->mapped_),
                     "mapping memory");
    }
    return block;
}

std::unique_ptr<Block> Block::make(LogicalDevice& device, u64 size, Use use) {
    std::unique_ptr<Block> block = try_make(device, size, use);
    if (!block) device.check(VK_ERROR_OUT_OF_DEVICE_MEMORY, "allocating mapped memory");
    return block;
}

}  // namespace cubex::detail::vulkan
