// Vulkan, as an application that links its loader would call it.
#pragma once
#include <cubex/interop/vulkan.hpp>

#include "support/drivers.hpp"

namespace test {

template <class Function> Function vulkan_function(const char* name) {
    return reinterpret_cast<Function>(vulkan_symbol(name));
}

#define VULKAN(name)                                                        \
    ([] {                                                                   \
        static const auto found = test::vulkan_function<PFN_##name>(#name); \
        return found;                                                       \
    }())

inline void succeed(VkResult result) {
    if (result != VK_SUCCESS) throw std::runtime_error("Vulkan gave " + std::to_string(result));
}

template <class Structure> Structure tagged(VkStructureType type) {
    Structure structure{};  // NOLINT(bugprone-invalid-enum-default-initialization): filled in before it is read
    structure.sType = type;
    return structure;
}

/// One command buffer, for the queue of `handles`.
class VulkanCommands {
public:
    explicit VulkanCommands(const cubex::VulkanDevice& device) : handles(device) {
        auto pool = tagged<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
        pool.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT;
        pool.queueFamilyIndex = handles.queue_family;
        succeed(VULKAN(vkCreateCommandPool)(handles.device, &pool, nullptr, &pool_));
        auto one = tagged<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
        one.commandPool = pool_;
        one.commandBufferCount = 1;
        succeed(VULKAN(vkAllocateCommandBuffers)(handles.device, &one, &commands));
    }
    VulkanCommands(const VulkanCommands&) = delete;
    VulkanCommands& operator=(const VulkanCommands&) = delete;
    ~VulkanCommands() { VULKAN(vkDestroyCommandPool)(handles.device, pool_, nullptr); }

    void begin() const {
        auto info = tagged<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
        info.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
        succeed(VULKAN(vkBeginCommandBuffer)(commands, &info));
    }

    void submit() const {
        succeed(VULKAN(vkEndCommandBuffer)(commands));
        auto info = tagged<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
        info.commandBufferCount = 1;
        info.pCommandBuffers = &commands;
        succeed(VULKAN(vkQueueSubmit)(handles.queue, 1, &info, VK_NULL_HANDLE));
    }

    void wait() const { succeed(VULKAN(vkQueueWaitIdle)(handles.queue)); }

    cubex::VulkanDevice handles;
    VkCommandBuffer commands = VK_NULL_HANDLE;

private:
    VkCommandPool pool_ = VK_NULL_HANDLE;
};

}  // namespace test
