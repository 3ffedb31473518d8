// No submission to a Vulkan queue may last long: a system resets a GPU that does not answer.
#include <functional>

#include "interop/vulkan_spy.hpp"

using namespace test;

namespace {

int submissions_of(const Stream& stream, const std::function<void()>& work) {
    const int before = spy::submitted;
    work();
    stream.synchronize();
    return spy::submitted - before;
}

}  // namespace

TEST_CASE_METHOD(OnDevice, "long launches are submitted one by one, a graph's too, and short ones in batches") {
    const Device spied = spy::on(device);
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
