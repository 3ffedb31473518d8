// The part of Vulkan that cubex uses, found at run time.
#pragma once
#include <vulkan/vulkan_core.h>

#include <cubex/ir/elements.hpp>
#include <string>

namespace cubex::detail::vulkan {

// Debian 12's headers are older than these extensions.
template <int tag, int count> struct NewerFeatures {
    VkStructureType sType = static_cast<VkStructureType>(tag);
    void* pNext = nullptr;
    VkBool32 has[count] = {};
};
using ReconvergenceFeatures = NewerFeatures<1000434000, 1>;
using MatrixFeatures = NewerFeatures<1000506000, 2>;  // the matrices, and their robust access
using Bf16Features = NewerFeatures<1000141000, 3>;    // the type, its dot product, and its matrices
using Fp8Features = NewerFeatures<1000567000, 2>;     // the types, and their matrices

// A product of cooperative matrices that a device has.
struct MatrixProduct {
    enum Component : u32 { of_f16 = 0, of_f32 = 1, of_i8 = 3, of_i32 = 5, of_bf16 = 1000141000 };
    static constexpr u32 subgroup_scope = 3;

    VkStructureType sType = static_cast<VkStructureType>(1000506001);
    void* pNext = nullptr;
    u32 rows = 0, columns = 0, depth = 0;
    Component a{}, b{}, sums{}, result{};
    VkBool32 saturates = VK_FALSE;
    u32 scope = 0;
};
using PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR = VkResult (*)(VkPhysicalDevice, u32*, MatrixProduct*);

// A zeroed structure that bears its tag.
template <class Structure> Structure tagged(VkStructureType type) {
    Structure structure{};  // NOLINT(bugprone-invalid-enum-default-initialization): filled in before it is read
    structure.sType = type;
    return structure;
}

// Puts `link` next after `head` in a chain of structures.
template <class Head, class Link> void chain(Head& head, Link& link) {
    link.pNext = const_cast<void*>(static_cast<const void*>(head.pNext));
    head.pNext = &link;
}

std::string describe(VkResult result);

#define CUBEX_FUNCTION(name) PFN_##name name = reinterpret_cast<PFN_##name>(find(handle, #name))

struct Instance {
    // Throws if there is no loader or no driver. Both stay loaded, and the instance alive, for good.
    Instance();
    Instance(PFN_vkGetInstanceProcAddr loader, VkInstance made) : find(loader), handle(made) {}

    PFN_vkGetInstanceProcAddr find;
    VkInstance handle;
    CUBEX_FUNCTION(vkEnumeratePhysicalDevices);
    CUBEX_FUNCTION(vkEnumerateDeviceExtensionProperties);
    CUBEX_FUNCTION(vkGetPhysicalDeviceProperties);
    CUBEX_FUNCTION(vkGetPhysicalDeviceProperties2);
    CUBEX_FUNCTION(vkGetPhysicalDeviceFeatures2);
    CUBEX_FUNCTION(vkGetPhysicalDeviceMemoryProperties);
    CUBEX_FUNCTION(vkGetPhysicalDeviceQueueFamilyProperties);
    CUBEX_FUNCTION(vkCreateDevice);
    CUBEX_FUNCTION(vkGetDeviceProcAddr);
    CUBEX_FUNCTION(vkSetDebugUtilsObjectNameEXT);                       // null unless the instance has its extension
    CUBEX_FUNCTION(vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR);  // null unless a device has its extension
};

// All are in Vulkan 1.3, so none is missing.
struct DeviceApi {
    DeviceApi(const Instance& instance, VkDevice device) : find(instance.vkGetDeviceProcAddr), handle(device) {}

    PFN_vkGetDeviceProcAddr find;
    VkDevice handle;
    CUBEX_FUNCTION(vkDestroyDevice);
    CUBEX_FUNCTION(vkGetDeviceQueue);
    CUBEX_FUNCTION(vkQueueSubmit);
    CUBEX_FUNCTION(vkCreateSemaphore);
    CUBEX_FUNCTION(vkDestroySemaphore);
    CUBEX_FUNCTION(vkWaitSemaphores);
    CUBEX_FUNCTION(vkGetSemaphoreCounterValue);
    CUBEX_FUNCTION(vkGetBufferMemoryRequirements);
    CUBEX_FUNCTION(vkGetBufferDeviceAddress);
    CUBEX_FUNCTION(vkCreateShaderModule);
    CUBEX_FUNCTION(vkDestroyShaderModule);
    CUBEX_FUNCTION(vkCreatePipelineLayout);
    CUBEX_FUNCTION(vkDestroyPipelineLayout);
    CUBEX_FUNCTION(vkCreatePipelineCache);
    CUBEX_FUNCTION(vkDestroyPipelineCache);
    CUBEX_FUNCTION(vkGetPipelineCacheData);
    CUBEX_FUNCTION(vkCreateComputePipelines);
    CUBEX_FUNCTION(vkDestroyPipeline);
    CUBEX_FUNCTION(vkCreateQueryPool);
    CUBEX_FUNCTION(vkDestroyQueryPool);
    CUBEX_FUNCTION(vkGetQueryPoolResults);
    CUBEX_FUNCTION(vkCmdResetQueryPool);
    CUBEX_FUNCTION(vkCmdWriteTimestamp);
    CUBEX_FUNCTION(vkCreateCommandPool);
    CUBEX_FUNCTION(vkDestroyCommandPool);
    CUBEX_FUNCTION(vkAllocateCommandBuffers);
    CUBEX_FUNCTION(vkBeginCommandBuffer);
    CUBEX_FUNCTION(vkEndCommandBuffer);
    CUBEX_FUNCTION(vkCmdPipelineBarrier);
    CUBEX_FUNCTION(vkCmdBindPipeline);
    CUBEX_FUNCTION(vkCmdPushConstants);
    CUBEX_FUNCTION(vkCmdDispatch);
    CUBEX_FUNCTION(vkCmdCopyBuffer);
    CUBEX_FUNCTION(vkCmdFillBuffer);
};

#undef CUBEX_FUNCTION

}  // namespace cubex::detail::vulkan
