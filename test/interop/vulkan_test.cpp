// Life inside a Vulkan application, whose loader the tests can also make fail.
#include <catch2/generators/catch_generators.hpp>
#include <cstring>

#include "runtime/work.hpp"
#include "support/cache.hpp"
#include "support/vulkan_application.hpp"

using namespace test;

namespace {

// A device of the application's own, made as `model` says.
struct OwnDevice {
    explicit OwnDevice(const VulkanDevice& model) : handles(model) {
        handles.queue_mutex = nullptr;
        succeed(VULKAN(vkCreateDevice)(handles.physical_device, handles.create_info, nullptr, &handles.device));
        VULKAN(vkGetDeviceQueue)(handles.device, handles.queue_family, 0, &handles.queue);
    }
    OwnDevice(const OwnDevice&) = delete;
    OwnDevice& operator=(const OwnDevice&) = delete;
    ~OwnDevice() { VULKAN(vkDestroyDevice)(handles.device, nullptr); }

    VulkanDevice handles;
};

VulkanDevice model_of(const Device& device) {
    if (device.backend() != Backend::vulkan) SKIP("this is not a Vulkan device");
    return vulkan_device(device);
}

struct InApplication : OnDevice {
    OwnDevice own{model_of(device)};
    VulkanCommands application{own.handles};
};

int submissions = 0;
VkResult submission_fault = VK_SUCCESS;
VkResult wait_fault = VK_SUCCESS;

VkResult submit(VkQueue queue, u32 count, const VkSubmitInfo* batches, VkFence fence) {
    ++submissions;
    return submission_fault != VK_SUCCESS ? submission_fault : VULKAN(vkQueueSubmit)(queue, count, batches, fence);
}

VkResult wait(VkDevice device, const VkSemaphoreWaitInfo* info, u64 timeout) {
    const VkResult result = VULKAN(vkWaitSemaphores)(device, info, timeout);
    return wait_fault != VK_SUCCESS ? wait_fault : result;
}

PFN_vkVoidFunction find_for_device(VkDevice device, const char* name) {
    if (std::strcmp(name, "vkQueueSubmit") == 0) return reinterpret_cast<PFN_vkVoidFunction>(submit);
    if (std::strcmp(name, "vkWaitSemaphores") == 0) return reinterpret_cast<PFN_vkVoidFunction>(wait);
    return VULKAN(vkGetDeviceProcAddr)(device, name);
}

Device adopt_watched(VulkanDevice handles) {
    submissions = 0;
    submission_fault = wait_fault = VK_SUCCESS;
    handles.get_instance_proc_addr = [](VkInstance instance, const char* name) {
        return std::strcmp(name, "vkGetDeviceProcAddr") == 0 ? reinterpret_cast<PFN_vkVoidFunction>(find_for_device)
                                                             : VULKAN(vkGetInstanceProcAddr)(instance, name);
    };
    return adopt_vulkan_device(handles);
}

}  // namespace

TEST_CASE_METHOD(InApplication, "cubex's streams work on the application's device, in batches") {
    const Device adopted = adopt_watched(application.handles);
    CHECK(adopted.name() == device.name());
    CHECK(vulkan_device(adopted).device == application.handles.device);
    Buffer<u32> y = adopted.upload(Words(3));
    Buffer<u32> spare = adopted.allocate<u32>(256);
    work::late_copy(adopted.stream(), adopted.upload(counting(256)), spare, rounds);
    for (int i = 0; i < 2000; ++i) work::add(adopted.stream(), y, 1);
    CHECK(y.download() == Words(3, 2000));
    CHECK(submissions < 2000);
    CHECK_REFUSED(work::add(stream, y, 1), invalid_argument, "vulkan:adopted");
}

TEST_CASE_METHOD(InApplication, "a device is only as able as its enabled features") {
    if (test::device().name().starts_with("llvmpipe") && test::device().properties().plane_size == 16)
        SKIP("in planes of 16, lavapipe overruns its stack when it joins the halves of an address");
    auto v13 = tagged<VkPhysicalDeviceVulkan13Features>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
    v13.maintenance4 = VK_TRUE;
    auto v12 = tagged<VkPhysicalDeviceVulkan12Features>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    v12.pNext = &v13;
    v12.vulkanMemoryModel = v12.vulkanMemoryModelDeviceScope = v12.timelineSemaphore = v12.bufferDeviceAddress =
        VK_TRUE;
    const VkPhysicalDeviceFeatures core{};
    VkDeviceCreateInfo info = *application.handles.create_info;
    info.pNext = &v12;
    info.pEnabledFeatures = &core;
    info.enabledExtensionCount = 0;
    VulkanDevice handles = application.handles;
    handles.create_info = &info;
    const OwnDevice modest(handles);

    const Device adopted = adopt_vulkan_device(modest.handles);
    CHECK_FALSE(adopted.properties().features.f64);
    Buffer<u32> y = adopted.upload<u32>({1});
    work::add(adopted.stream(), y, 1);
    CHECK(y.download() == Words{2});

    v12.bufferDeviceAddress = VK_FALSE;
    CHECK_REFUSED(adopt_vulkan_device(modest.handles), no_device, "bufferDeviceAddress");
    CHECK_REFUSED(adopt_vulkan_device({}), invalid_argument, "null");
}

TEST_CASE_METHOD(InApplication, "work joins the application's commands, which cubex neither submits nor tunes") {
    const EmptyCache cache;
    const Device adopted = adopt_watched(application.handles);
    adopted.set_tuning(true);
    PinnedBuffer<u32> memory = adopted.allocate_pinned<u32>(8);
    std::fill(memory.begin(), memory.end(), 0);
    VulkanBuffer theirs = vulkan_buffer(memory.view(2, 4));
    const auto y = adopt_vulkan_buffer<u32>(adopted, theirs);
    const Stream recording = adopt_vulkan_commands(adopted, application.commands);

    for (const u32 start : {3U, 60U}) {
        application.begin();
        VULKAN(vkCmdFillBuffer)(application.commands, theirs.buffer, theirs.offset, theirs.bytes, start);
        work::twice(recording, y, 0);
        work::accumulate(recording, recording.upload(counting(4)), y);
        work::require_small(recording, y.view(0, 1));
        CHECK_REFUSED(recording.synchronize(), invalid_argument, "is recording");
        adopted.trim();
        CHECK(adopted.memory().used_bytes != 0);
        application.submit();
        application.wait();
        if (start == 3) {
            vulkan_commands_done(recording);
        } else {
            CHECK_REFUSED(vulkan_commands_done(recording), kernel_failed, "120 is too large");
        }
        CHECK(Words(&memory[1], &memory[7]) == Words{0, 2 * start, 2 * start + 1, 2 * start + 2, 2 * start + 3, 0});
        CHECK(adopted.memory().used_bytes == 0);
    }
    CHECK(submissions == 0);
    CHECK_FALSE(exists(cache.tuning));

    theirs.bytes = u64{1} << 40;
    CHECK_REFUSED(adopt_vulkan_buffer<u32>(adopted, theirs), invalid_argument, "pass its end");
}

TEST_CASE_METHOD(InApplication, "a lost device is an error, and everything can still be dropped") {
    const Device adopted = adopt_watched(application.handles);
    const Buffer<u32> x = adopted.upload(counting(256));
    Buffer<u32> y = adopted.allocate<u32>(256);
    const Stream other = adopted.make_stream();
    work::add(other, y, 1);
    adopted.synchronize();
    (GENERATE(true, false) ? submission_fault : wait_fault) = VK_ERROR_DEVICE_LOST;
    CHECK_REFUSED((work::late_copy(other, x, y, rounds), other.synchronize()), device_fault, "VK_ERROR_DEVICE_LOST");
    CHECK_REFUSED((work::late_copy(other, x, y, rounds), y.download()), device_fault, "VK_ERROR_DEVICE_LOST");
}
