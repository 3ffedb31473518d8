// A Vulkan device that is made again, so that its driver tells what each pipeline costs.
#pragma once
#include <algorithm>
#include <cubex/interop/vulkan.hpp>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "support/vulkan_application.hpp"

namespace test::statistics {

/// Those of the last pipeline that was made, by the driver's own names.
inline std::map<std::string, cubex::u64> latest;

inline PFN_vkGetInstanceProcAddr find_in_instance = nullptr;
inline PFN_vkGetDeviceProcAddr find_in_device = nullptr;

inline VkResult create(VkDevice device, VkPipelineCache cache, cubex::u32 /*count*/,
                       const VkComputePipelineCreateInfo* given, const VkAllocationCallbacks* host, VkPipeline* made) {
    VkComputePipelineCreateInfo info = *given;
    info.flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    const VkResult result = VULKAN(vkCreateComputePipelines)(device, cache, 1, &info, host, made);
    latest.clear();
    if (result != VK_SUCCESS) return result;

    auto code = tagged<VkPipelineExecutableInfoKHR>(VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR);
    code.pipeline = *made;
    cubex::u32 count = 64;
    std::vector all(count,
                    tagged<VkPipelineExecutableStatisticKHR>(VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR));
    succeed(reinterpret_cast<PFN_vkGetPipelineExecutableStatisticsKHR>(
        find_in_device(device, "vkGetPipelineExecutableStatisticsKHR"))(device, &code, &count, all.data()));
    all.resize(count);
    for (const VkPipelineExecutableStatisticKHR& one : all) latest[one.name] = one.value.u64;
    return result;
}

inline PFN_vkVoidFunction on_device(VkDevice device, const char* wanted) {
    return std::string_view(wanted) == "vkCreateComputePipelines" ? reinterpret_cast<PFN_vkVoidFunction>(&create)
                                                                  : find_in_device(device, wanted);
}

inline PFN_vkVoidFunction on_instance(VkInstance instance, const char* wanted) {
    const PFN_vkVoidFunction found = find_in_instance(instance, wanted);
    if (std::string_view(wanted) != "vkGetDeviceProcAddr") return found;
    find_in_device = reinterpret_cast<PFN_vkGetDeviceProcAddr>(found);
    return reinterpret_cast<PFN_vkVoidFunction>(&on_device);
}

/// Its VkDevice is never destroyed.
inline cubex::Device on(const cubex::Device& own) {
    cubex::VulkanDevice handles = cubex::vulkan_device(own);
    VkDeviceCreateInfo info = *handles.create_info;
    auto feature = tagged<VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR);
    feature.pipelineExecutableInfo = VK_TRUE;
    feature.pNext = const_cast<void*>(std::exchange(info.pNext, &feature));
    std::vector extensions(info.ppEnabledExtensionNames, info.ppEnabledExtensionNames + info.enabledExtensionCount++);
    extensions.push_back(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
    info.ppEnabledExtensionNames = extensions.data();

    succeed(VULKAN(vkCreateDevice)(handles.physical_device, &info, nullptr, &handles.device));
    VULKAN(vkGetDeviceQueue)(handles.device, handles.queue_family, 0, &handles.queue);
    handles.create_info = &info;
    find_in_instance = std::exchange(handles.get_instance_proc_addr, on_instance);
    return cubex::adopt_vulkan_device(handles);
}

}  // namespace test::statistics
