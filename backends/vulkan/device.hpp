// A VkDevice, and the ownership of what is made from it.
#pragma once
#include <atomic>
#include <mutex>

#include "vulkan/adapter.hpp"

namespace cubex::detail::vulkan {

// A VkQueue, which only one thread may use at a time.
struct Port {
    VkQueue handle = VK_NULL_HANDLE;
    std::mutex* mutex = nullptr;
};

class LogicalDevice : public DeviceApi {
public:
    // Makes one, unless the adapter has the caller's.
    explicit LogicalDevice(const Gpu& physical);
    LogicalDevice(const LogicalDevice&) = delete;
    LogicalDevice& operator=(const LogicalDevice&) = delete;
    ~LogicalDevice();

    void check(VkResult result, const char* action) const { gpu.check(result, action); }

    // The first call has the first queue to itself, if there are several.
    Port next_port();
    [[nodiscard]] Port first_port() const { return ports_[0]; }

    const Gpu& gpu;

private:
    std::array<Port, max_queues> ports_;
    std::array<std::mutex, max_queues> mutexes_;
    std::atomic<u32> ports_given_ = 0;
};

// As vkCreateDevice takes it. It points into the adapter.
struct DeviceDescription {
    explicit DeviceDescription(const Gpu& gpu);
    DeviceDescription(const DeviceDescription&) = delete;
    DeviceDescription& operator=(const DeviceDescription&) = delete;

    std::array<float, max_queues> priorities{};
    VkDeviceQueueCreateInfo queues = tagged<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
    VkDeviceCreateInfo info = tagged<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
};

// Destroys a handle with the member `destroy` of DeviceApi.
template <class Handle, auto destroy> class Owned {
public:
    explicit Owned(const LogicalDevice& device) : device_(device) {}
    Owned(const Owned&) = delete;
    Owned& operator=(const Owned&) = delete;
    ~Owned() {
        if (handle_ != VK_NULL_HANDLE) (device_.*destroy)(device_.handle, handle_, nullptr);
    }

    // Calls a function of the usual form: device, description, allocator, result.
    template <class Create, class Info> [[nodiscard]] VkResult create(Create function, const Info& info) {
        Handle made = VK_NULL_HANDLE;
        const VkResult result = function(device_.handle, &info, nullptr, &made);
        if (result == VK_SUCCESS) handle_ = made;
        return result;
    }

    operator Handle() const { return handle_; }

private:
    const LogicalDevice& device_;
    Handle handle_ = VK_NULL_HANDLE;
};

}  // namespace cubex::detail::vulkan
