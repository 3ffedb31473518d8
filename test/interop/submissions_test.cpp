// No submission to a Vulkan queue may last long: a system resets a GPU that does not answer. The device is adopted
// again with a loader that counts the submissions.
#include <cubex/interop/vulkan.hpp>

#include <functional>
#include "runtime/work.hpp"

using namespace test;

namespace {

PFN_vkGetInstanceProcAddr find_in_instance = nullptr;
PFN_vkGetDeviceProcAddr find_in_device = nullptr;
PFN_vkQueueSubmit real_submit = nullptr;
int submitted = 0;

VkResult count_submission(VkQueue queue, u32 count, const VkSubmitInfo* batches, VkFence fence) {
    ++submitted;
    return real_submit(queue, count, batches, fence);
}

template <class Function> PFN_vkVoidFunction replace(PFN_vkVoidFunction found, Function& real, Function own) {
    real = reinterpret_cast<Function>(found);
    return reinterpret_cast<PFN_vkVoidFunction>(own);
}

PFN_vkVoidFunction spy_on_device(VkDevice device, const char* name) {
    const PFN_vkVoidFunction found = find_in_device(device, name);
    return name == std::string_view("vkQueueSubmit") ? replace(found, real_submit, &count_submission) : found;
}

PFN_vkVoidFunction spy_on_instance(VkInstance instance, const char* name) {
    const PFN_vkVoidFunction found = find_in_instance(instance, name);
    return name == std::string_view("vkGetDeviceProcAddr") ? replace(found, find_in_device, &spy_on_device) : found;
}

Device counted(const Device& own) {
    if (own.backend() != Backend::vulkan) SKIP("it is about Vulkan");
    VulkanDevice handles = vulkan_device(own);
    find_in_instance = std::exchange(handles.get_instance_proc_addr, spy_on_instance);
    return adopt_vulkan_device(handles);
}

int submissions_of(const Stream& stream, const std::function<void()>& work) {
    const int before = submitted;
    work();
    stream.synchronize();
    return submitted - before;
}

}  // namespace

TEST_CASE_METHOD(OnDevice, "long launches are submitted one by one, a graph's too, and short ones in batches") {
    const Device spied = counted(device);
    const Stream& queue = spied.stream();
    const Buffer<u32> x = spied.upload(Words(1 << 12, 1));
    Buffer<u32> y = spied.allocate<u32>(x.size());
    const auto launch = [&](const Stream& on, int count, u32 turns) {
        for (int i = 0; i < count; ++i) work::late_copy(on, x, y, turns);
    };

    u32 many = 1;
    for (double seconds = 0; seconds < 0.06; many *= 2) {
        launch(queue, 1, many);
        const Event start = queue.event();
        launch(queue, 1, many);
        seconds = queue.event().seconds_since(start);
        if (many == 1) seconds = 0;
    }
    many /= 2;

    // With twice the turns, their time is not yet known.
    for (const u32 turns : {many, 2 * many}) CHECK(submissions_of(queue, [&] { launch(queue, 4, turns); }) >= 4);
    const Graph slow = spied.record([&](const Stream& recording) { launch(recording, 4, many); });
    for (int replay = 0; replay < 2; ++replay) CHECK(submissions_of(queue, [&] { queue.replay(slow); }) >= 4);

    // Whatever they take, no more than 128 go together.
    const Graph quick = spied.record([&](const Stream& recording) { launch(recording, 1000, 0); });
    int fewest = 1000;
    for (int replay = 0; replay < 5; ++replay)
        fewest = std::min(fewest, submissions_of(queue, [&] { launch(queue, 1000, 0); }));
    CHECK((fewest >= 8 && fewest < 1000));
    for (int replay = 0; replay < 2; ++replay) CHECK(submissions_of(queue, [&] { queue.replay(quick); }) >= 8);
    CHECK(y.download() == Words(x.size(), 1));
}
