// A Vulkan device that is adopted again, with a loader that notes what cubex asks of it.
#pragma once
#include <cubex/interop/vulkan.hpp>
#include <utility>

#include "runtime/work.hpp"

namespace test::spy {

inline int submitted = 0;
/// `k`, `c` and `f` for a dispatch, a copy and a fill; `|` for a barrier that holds back all three, and `:` for one
/// that holds back only dispatches.
inline std::string commands;
inline bool poses_as_gpu = false;

// The function that was found, which also calls `note` with its arguments.
template <auto note, class Result, class... Arguments> PFN_vkVoidFunction watched(Result (*found)(Arguments...)) {
    static Result (*own)(Arguments...) = nullptr;
    own = found;
    return reinterpret_cast<PFN_vkVoidFunction>(+[](Arguments... arguments) -> Result {
        if constexpr (std::is_void_v<Result>) {
            own(arguments...);
            note(arguments...);
        } else {
            note(arguments...);
            return own(arguments...);
        }
    });
}

template <char letter> inline constexpr auto note_command = [](auto...) { commands += letter; };
inline constexpr auto note_submission = [](auto...) { ++submitted; };
inline constexpr auto note_barrier = [](auto, auto, VkPipelineStageFlags later, auto...) {
    if (later != VK_PIPELINE_STAGE_HOST_BIT) commands += later == VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT ? ':' : '|';
};
inline constexpr auto change_type = [](auto, VkPhysicalDeviceProperties2* all) {
    if (poses_as_gpu) all->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
};

inline PFN_vkGetInstanceProcAddr find_in_instance = nullptr;
inline PFN_vkGetDeviceProcAddr find_in_device = nullptr;

inline PFN_vkVoidFunction on_device(VkDevice device, const char* wanted) {
    const PFN_vkVoidFunction found = find_in_device(device, wanted);
    const std::string_view name = wanted;
    if (name == "vkQueueSubmit") return watched<note_submission>(reinterpret_cast<PFN_vkQueueSubmit>(found));
    if (name == "vkCmdPipelineBarrier") return watched<note_barrier>(reinterpret_cast<PFN_vkCmdPipelineBarrier>(found));
    if (name == "vkCmdDispatch") return watched<note_command<'k'>>(reinterpret_cast<PFN_vkCmdDispatch>(found));
    if (name == "vkCmdCopyBuffer") return watched<note_command<'c'>>(reinterpret_cast<PFN_vkCmdCopyBuffer>(found));
    if (name == "vkCmdFillBuffer") return watched<note_command<'f'>>(reinterpret_cast<PFN_vkCmdFillBuffer>(found));
    return found;
}

inline PFN_vkVoidFunction on_instance(VkInstance instance, const char* wanted) {
    const PFN_vkVoidFunction found = find_in_instance(instance, wanted);
    const std::string_view name = wanted;
    if (name == "vkGetPhysicalDeviceProperties2")
        return watched<change_type>(reinterpret_cast<PFN_vkGetPhysicalDeviceProperties2>(found));
    if (name != "vkGetDeviceProcAddr") return found;
    find_in_device = reinterpret_cast<PFN_vkGetDeviceProcAddr>(found);
    return reinterpret_cast<PFN_vkVoidFunction>(&on_device);
}

inline Device on(const Device& own, bool as_gpu = false) {
    if (own.backend() != Backend::vulkan) SKIP("it is about Vulkan");
    VulkanDevice handles = vulkan_device(own);
    find_in_instance = std::exchange(handles.get_instance_proc_addr, on_instance);
    poses_as_gpu = as_gpu;
    return adopt_vulkan_device(handles);
}

}  // namespace test::spy
