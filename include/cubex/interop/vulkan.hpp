// Sharing a device, buffers and command buffers with other Vulkan code.
#pragma once
#include <vulkan/vulkan_core.h>

#include <cubex/interop/adopted.hpp>
#include <mutex>

namespace cubex {

struct VulkanDevice {
    PFN_vkGetInstanceProcAddr get_instance_proc_addr = nullptr;
    VkInstance instance = VK_NULL_HANDLE;  ///< made for Vulkan 1.3 or later
    VkPhysicalDevice physical_device = VK_NULL_HANDLE;
    VkDevice device = VK_NULL_HANDLE;
    const VkDeviceCreateInfo* create_info = nullptr;  ///< it declares the enabled features, and is read only at once
    u32 queue_family = 0;
    VkQueue queue = VK_NULL_HANDLE;     ///< for the work of cubex's own streams
    std::mutex* queue_mutex = nullptr;  ///< held around each submission, if others use the queue at the same time
};

/// A run of a buffer, in bytes.
struct VulkanBuffer {
    VkBuffer buffer = VK_NULL_HANDLE;
    VkDeviceSize offset = 0;
    VkDeviceSize bytes = 0;
};

/// Works on the caller's device, which must outlive the result and all that is made from it. Throws, naming it, if a
/// feature that every kernel needs is not enabled.
[[nodiscard]] Device adopt_vulkan_device(const VulkanDevice& handles);

/// Records into the caller's command buffer, which is open, outside a render pass, and of the device's queue family.
/// cubex never submits it. Its work replaces the bound compute pipeline and the push constants.
[[nodiscard]] Stream adopt_vulkan_commands(const Device& device, VkCommandBuffer commands);

/// Says that what was recorded through such a stream has ended, or will never run. cubex lets go of the memory that it
/// used, shows what its kernels printed, and throws if one failed. The stream may then record again.
void vulkan_commands_done(const Stream& stream);

/// The handles last as long as the device.
[[nodiscard]] VulkanDevice vulkan_device(const Device& device);
// Those of a temporary would dangle: give the device a name.
void vulkan_device(const Device&&) = delete;

namespace detail {
Region adopt_buffer(const Device& device, VulkanBuffer run, Elements element, Owner owner);
VulkanBuffer native_buffer(Region region);
}  // namespace detail

/// Part of a buffer that was made for device addresses and, to be copied or filled, for transfers. Without an owner,
/// the caller keeps it alive until its work ends.
template <class T>
[[nodiscard]] Adopted<View<T>> adopt_vulkan_buffer(const Device& device, VulkanBuffer run, Owner owner = {}) {
    return detail::adopted<T>(
        detail::adopt_buffer(device, run, detail::Elements::of<T>(run.bytes / sizeof(T)), std::move(owner)));
}

/// Where a buffer or a view lies, once the work that cubex queued on it has ended. Keep it until the caller's has too.
template <class Memory> [[nodiscard]] VulkanBuffer vulkan_buffer(Memory&& memory) {
    return detail::native_buffer(detail::lent_region(std::forward<Memory>(memory)));
}

}  // namespace cubex
