#include "vulkan/device.hpp"

namespace cubex::detail::vulkan {
namespace {

VkDevice create_device(const Gpu& gpu) {
    const float priority = 1;
    auto queue = tagged<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
    queue.queueFamilyIndex = gpu.queue_family;
    queue.queueCount = 1;
    queue.pQueuePriorities = &priority;

    auto info = tagged<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
    info.pNext = gpu.features.head();
    info.queueCreateInfoCount = 1;
    info.pQueueCreateInfos = &queue;
    info.enabledExtensionCount = static_cast<u32>(gpu.features.extensions().size());
    info.ppEnabledExtensionNames = gpu.features.extensions().data();

    VkDevice device = VK_NULL_HANDLE;
    gpu.check(gpu.instance.vkCreateDevice(gpu.handle, &info, nullptr, &device), "opening the device");
    return device;
}

}  // namespace

LogicalDevice::LogicalDevice(const Gpu& physical)
    : DeviceApi(physical.instance, create_device(physical)), gpu(physical) {}

}  // namespace cubex::detail::vulkan
