// A VkDevice, and the ownership of what is made from it.
#pragma once
#include <atomic>

#include "vulkan/adapter.hpp"

namespace cubex::detail::vulkan {

class LogicalDevice : public DeviceApi {
public:
    explicit LogicalDevice(const Gpu& physical);
    LogicalDevice(const LogicalDevice&) = delete;
    LogicalDevice& operator=(const LogicalDevice&) = delete;
    ~LogicalDevice() { vkDestroyDevice(handle, nullptr); }

    void check(VkResult result, const char* action) const { gpu.check(result, action); }

    const Gpu& gpu;
    // Passing the device's limit on their number is undefined, rather than an error.
    std::atomic<u32> allocations = 0;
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
