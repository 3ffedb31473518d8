// On a Vulkan GPU a large copy is a kernel. Lavapipe poses as one here.
#include "interop/vulkan_spy.hpp"

using namespace test;

TEST_CASE_METHOD(OnDevice, "a large copy takes a kernel at any alignment, and touches nothing else") {
    const Device spied = spy::on(device, true);
    const Stream& queue = spied.stream();
    constexpr std::size_t least = 256 << 10;
    const auto bytes = tabulate<u8>(least + 64, [](std::size_t i) { return i * 2'654'435'761U >> 11; });
    const Buffer<u8> x = spied.upload(bytes);
    Buffer<u8> y = spied.allocate<u8>(bytes.size());
    for (std::size_t from = 0; from <= 16; ++from) {
        for (const std::size_t to : {0U, 1U, 4U, 15U}) {
            const std::size_t count = least + from * to % 33;
            CAPTURE(from, to, count);
            std::vector<u8> expected(bytes.size(), 7);
            std::ranges::copy(std::span(bytes).subspan(from, count), &expected[to]);
            queue.fill(y, 7);
            spy::commands.clear();
            const auto launches = launches_of([&] { queue.copy(x.view(from, count), y.view(to, count)); });
            CHECK(spy::commands == "|k");
            CHECK(launches.empty());
            CHECK((y.download() == expected));
        }
    }

    const Graph graph = spied.record([&](const Stream& s) {
        s.fill(y, 7);
        s.copy(x, y);
    });
    for (int replay = 0; replay < 3; ++replay) {
        queue.replay(graph);
        CHECK((y.download() == bytes));
    }

    PinnedBuffer<u8> pinned = spied.allocate_pinned<u8>(bytes.size());
    spy::commands.clear();
    queue.copy(x.view(0, least - 1), y.view(0, least - 1));
    queue.copy(x, pinned);
    CHECK(spy::commands == "|c|c");
}
