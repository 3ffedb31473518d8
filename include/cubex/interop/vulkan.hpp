// Sharing a device, buffers and command buffers with other Vulkan code.
#pragma once
#include <vulkan/vulkan_core.h>

#include <cubex/interop/adopted.hpp>
#include <mutex>

namespace cubex {

/// The Vulkan handles of a device, which `adopt_vulkan_device` takes and `vulkan_device` gives.
struct VulkanDevice {
    /// The loader's `vkGetInstanceProcAddr`, through which cubex finds every other function.
    PFN_vkGetInstanceProcAddr get_instance_proc_addr = nullptr;
    VkInstance instance = VK_NULL_HANDLE;               ///< the instance, made for Vulkan 1.3 or later
    VkPhysicalDevice physical_device = VK_NULL_HANDLE;  ///< the physical device
    VkDevice device = VK_NULL_HANDLE;                   ///< the logical device
    /// What the device was made with, which declares its enabled features. cubex reads it only while adopting.
    const VkDeviceCreateInfo* create_info = nullptr;
    u32 queue_family = 0;               ///< the index of the queue's family
    VkQueue queue = VK_NULL_HANDLE;     ///< the queue for the work of cubex's own streams
    std::mutex* queue_mutex = nullptr;  ///< held around each submission, if others use the queue at the same time
};

/// A range of bytes in a `VkBuffer`.
struct VulkanBuffer {
    VkBuffer buffer = VK_NULL_HANDLE;  ///< the buffer that holds the range
    VkDeviceSize offset = 0;           ///< where the range begins, in bytes
    VkDeviceSize bytes = 0;            ///< the size of the range
};

/// A `Device` on the caller's `VkDevice` and queue, which must outlive it and all that is made from it. If a feature
/// that every kernel needs is not enabled, it throws and names it.
[[nodiscard]] Device adopt_vulkan_device(const VulkanDevice& handles);

/// A `Stream` that records into the caller's command buffer, which is open, outside a render pass, and of the device's
/// queue family. cubex never submits it. Its work replaces the bound compute pipeline and the push constants.
[[nodiscard]] Stream adopt_vulkan_commands(const Device& device, VkCommandBuffer commands);

/// Tells cubex that what was recorded through a stream from `adopt_vulkan_commands` has ended, or will never run. cubex
/// releases the memory that it used, shows what its kernels printed, and throws if one failed. The stream may then
/// record again.
void vulkan_commands_done(const Stream& stream);

/// The Vulkan handles of a device. They last as long as it does.
[[nodiscard]] VulkanDevice vulkan_device(const Device& device);
// Those of a temporary would dangle: give the device a name.
void vulkan_device(const Device&&) = delete;

namespace detail {
Region adopt_buffer(const Device& device, VulkanBuffer run, Elements element, Owner owner);
VulkanBuffer native_buffer(Region region);
}  // namespace detail

/// A view of part of the caller's `VkBuffer`, with no copy. The buffer was made for device addresses and, to be copied
/// or filled, for transfers. Without an owner, the caller keeps it alive until its work ends.
template <class T>
[[nodiscard]] Adopted<View<T>> adopt_vulkan_buffer(const Device& device, VulkanBuffer run, Owner owner = {}) {
    return detail::adopted<T>(
        detail::adopt_buffer(device, run, detail::Elements::of<T>(run.bytes / sizeof(T)), std::move(owner)));
}

/// The `VkBuffer` and the range of a buffer or a view. It waits for the work that cubex queued on it. Keep the buffer
/// until the caller's own work has ended.
template <class Memory> [[nodiscard]] VulkanBuffer vulkan_buffer(Memory&& memory) {
    return detail::native_buffer(detail::lent_region(std::forward<Memory>(memory)));
}

}  // namespace cubex
