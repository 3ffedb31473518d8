#include "vulkan/heap.hpp"

#include <vulkan/vulkan.h>

// What VulkanMemoryAllocator includes must not land in the namespace below.
#include <algorithm>
#include <bit>
#include <cassert>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <shared_mutex>
#include <utility>

#include "common/arithmetic.hpp"

// This copy is private, so that it cannot clash with an application's own.
#define VMA_IMPLEMENTATION
#define VMA_CALL_PRE [[maybe_unused]] static
#define VMA_VULKAN_VERSION 1003000
#define VMA_STATIC_VULKAN_FUNCTIONS 0
#define VMA_DYNAMIC_VULKAN_FUNCTIONS 1
#define VMA_STATS_STRING_ENABLED 0
namespace {
#include CUBEX_VMA_HEADER
}

namespace cubex::detail::vulkan {

struct Heap::Allocator {
    explicit Allocator(const LogicalDevice& device) {
        VmaVulkanFunctions functions{};
        functions.vkGetInstanceProcAddr = device.gpu.instance.find;
        functions.vkGetDeviceProcAddr = device.find;
        VmaAllocatorCreateInfo info{};
        info.flags = VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT | VMA_ALLOCATOR_CREATE_KHR_MAINTENANCE4_BIT;
        info.instance = device.gpu.instance.handle;
        info.physicalDevice = device.gpu.handle;
        info.device = device.handle;
        info.pVulkanFunctions = &functions;
        info.vulkanApiVersion = VK_API_VERSION_1_3;
        VmaAllocator made = nullptr;
        device.check(vmaCreateAllocator(&info, &made), "making an allocator");
        erased = made;
    }
    Allocator(const Allocator&) = delete;
    Allocator& operator=(const Allocator&) = delete;
    ~Allocator() { vmaDestroyAllocator(handle()); }

    [[nodiscard]] VmaAllocator handle() const { return static_cast<VmaAllocator>(erased); }

    void* erased = nullptr;  // since a member cannot have a type that only this file knows
};

namespace {

struct OwnBlock final : Block {
    ~OwnBlock() override { vmaDestroyBuffer(allocator, buffer, memory); }

    std::shared_ptr<void> allocator_owner;
    VmaAllocator allocator = nullptr;
    VmaAllocation memory = nullptr;
};

VmaAllocationCreateInfo wishes(Heap::Use use) {
    VmaAllocationCreateInfo wish{};
    if (use == Heap::Use::device) {
        wish.requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
        return wish;
    }
    wish.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT;
    wish.requiredFlags = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    wish.preferredFlags =
        use == Heap::Use::pinned ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    return wish;
}

bool no_room(VkResult result) {
    return result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY ||
           result == VK_ERROR_TOO_MANY_OBJECTS;
}

}  // namespace

std::unique_ptr<Block> Heap::allocate(u64 bytes, Use use) {
    auto block = std::make_unique<OwnBlock>();
    std::unique_lock lock(mutex_);
    if (!allocator_) allocator_ = std::make_shared<Allocator>(device_);
    block->allocator_owner = allocator_;
    block->allocator = allocator_->handle();
    lock.unlock();

    auto info = tagged<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
    info.size = round_up(bytes, allocation_granule);
    info.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
    const VmaAllocationCreateInfo wish = wishes(use);
    VmaAllocationInfo made{};
    // As CUDA's, so that no access of a plane straddles more cache lines than it must.
    constexpr VkDeviceSize alignment = 256;
    const VkResult result =
        vmaCreateBufferWithAlignment(block->allocator, &info, &wish, alignment, &block->buffer, &block->memory, &made);
    if (no_room(result)) return nullptr;
    device_.check(result, "an allocation");
    block->address = buffer_address(device_, block->buffer);
    if (use != Use::device) block->host = static_cast<std::byte*>(made.pMappedData);
    return block;
}

u64 Heap::reserved_bytes() {
    const std::scoped_lock lock(mutex_);
    VmaBudget heaps[VK_MAX_MEMORY_HEAPS] = {};
    if (allocator_) vmaGetHeapBudgets(allocator_->handle(), heaps);
    u64 bytes = 0;
    for (const VmaBudget& heap : heaps) bytes += heap.statistics.blockBytes;
    return bytes;
}

// The allocator frees each empty piece of memory but its last, which only its own end does.
void Heap::trim() {
    const std::scoped_lock lock(mutex_);
    if (allocator_.use_count() == 1) allocator_.reset();
}

u64 buffer_address(const LogicalDevice& device, VkBuffer buffer) {
    auto query = tagged<VkBufferDeviceAddressInfo>(VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO);
    query.buffer = buffer;
    return device.vkGetBufferDeviceAddress(device.handle, &query);
}

}  // namespace cubex::detail::vulkan
