#include "vulkan/device.hpp"

namespace cubex::detail::vulkan {
namespace {

VkDevice create_device(const Gpu& gpu) {
    const DeviceDescription description(gpu);
    VkDevice device = VK_NULL_HANDLE;
    gpu.check(gpu.instance.vkCreateDevice(gpu.handle, &description.info, nullptr, &device), "opening the device");
    return device;
}

}  // namespace

DeviceDescription::DeviceDescription(const Gpu& gpu) {
    priorities.fill(1);
    queues.queueFamilyIndex = gpu.queue_family;
    queues.queueCount = gpu.queue_count;
    queues.pQueuePriorities = priorities.data();
    info.pNext = gpu.features.head();
    info.queueCreateInfoCount = 1;
    info.pQueueCreateInfos = &queues;
    info.enabledExtensionCount = static_cast<u32>(gpu.features.extensions().size());
    info.ppEnabledExtensionNames = gpu.features.extensions().data();
}

LogicalDevice::LogicalDevice(const Gpu& physical)
    : DeviceApi(physical.instance, physical.adopted ? physical.adopted->device : create_device(physical)),
      gpu(physical) {
    for (u32 index = 0; index < gpu.queue_count; ++index) {
        ports_[index].mutex = &mutexes_[index];
        if (!gpu.adopted) vkGetDeviceQueue(handle, gpu.queue_family, index, &ports_[index].handle);
    }
    if (!gpu.adopted) return;
    ports_[0].handle = gpu.adopted->queue;
    if (gpu.adopted->queue_mutex != nullptr) ports_[0].mutex = gpu.adopted->queue_mutex;
}

LogicalDevice::~LogicalDevice() {
    if (!gpu.adopted) vkDestroyDevice(handle, nullptr);
}

Port LogicalDevice::next_port() {
    const u32 number = ports_given_++;
    return ports_[number == 0 || gpu.queue_count == 1 ? 0 : 1 + (number - 1) % (gpu.queue_count - 1)];
}

}  // namespace cubex::detail::vulkan
