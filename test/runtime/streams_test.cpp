// Streams, events and transfers.
#include <array>
#include <catch2/generators/catch_generators.hpp>
#include <numeric>

#include "runtime/work.hpp"

using namespace test;

TEST_CASE_METHOD(OnDevice, "launches on a stream happen in order") {
    Buffer<u32> y = device.upload<u32>({0, 0, 0});
    for (int i = 0; i < 3; ++i) work::add(stream, y, 1);
    CHECK(y.download() == Words{3, 3, 3});
    for (int i = 0; i < 10'000; ++i) work::add(stream, y, 1);
    CHECK(y.download() == Words(3, 10'003));
}

TEST_CASE_METHOD(OnDevice, "an event orders one stream after another") {
    const Buffer<u32> x = device.upload(counting(256));
    Buffer<u32> y = device.upload(Words(256));
    // More than a Vulkan device has queues.
    std::vector<Stream> streams;
    while (streams.size() < 6) streams.push_back(device.make_stream());
    CHECK(streams[0] != streams[1]);
    CHECK(streams[0].device() == device);

    work::late_copy(stream, x, y, rounds);
    Event last = stream.event();
    for (const Stream& next : streams) {
        next.wait(last);
        work::add(next, y, 1);
        last = next.event();
    }
    Words found(256);
    streams.back().read(y, found);
    CHECK(found == counting(256, 6));
    CHECK(last.done());
}

TEST_CASE_METHOD(OnDevice, "an event comes to be done with no wait, and tells the time") {
    const Buffer<u32> x = device.upload(counting(256));
    Buffer<u32> y = device.allocate<u32>(256);
    const Event start = stream.event();
    work::late_copy(stream, x, y, rounds);
    const Event end = stream.event();
    while (!end.done()) {
    }
    CHECK(start.done());
    CHECK(end.seconds_since(start) > 0);
    CHECK(start.seconds_since(end) == -end.seconds_since(start));

    CHECK(Event().done());
    stream.wait(Event());
    CHECK_REFUSED(end.seconds_since(Event()), invalid_argument, "no time");
}

TEST_CASE_METHOD(OnDevice, "a download waits for every stream that writes the buffer") {
    const Buffer<u32> x = device.upload(counting(512));
    Buffer<u32> y = device.allocate<u32>(512);
    const Stream first = device.make_stream();
    const Stream second = device.make_stream();
    work::late_copy(first, x.view(0, 256), y.view(0, 256), rounds);
    work::late_copy(second, x.view(256, 256), y.view(256, 256), rounds);
    CHECK(y.download() == counting(512));
}

TEST_CASE_METHOD(OnDevice, "a buffer that is dropped under work is not reused before that work ends") {
    const Stream other = device.make_stream();
    const Stream& reader = GENERATE(true, false) ? stream : other;
    const Stream& taker = GENERATE(true, false) ? stream : other;
    Buffer<u32> y = device.allocate<u32>(256);
    work::late_copy(reader, device.upload(counting(256)), y, rounds);
    std::vector<Buffer<u32>> takers;
    for (int i = 0; i < 4; ++i) taker.fill(takers.emplace_back(taker.allocate<u32>(256)), 0);
    CHECK(y.download() == counting(256));
}

TEST_CASE_METHOD(OnDevice, "a reused buffer is safe on another stream at once") {
    Buffer<u32> y = device.allocate<u32>(256);
    work::late_copy(stream, device.upload(counting(256)), y, rounds);
    Buffer<u32> reused = device.allocate<u32>(256);
    device.make_stream().fill(reused, 9);
    CHECK(y.download() == counting(256));
    CHECK(reused.download() == Words(256, 9));
}

TEST_CASE_METHOD(OnDevice, "buffers and events outlive their stream") {
    Buffer<u32> y;
    Event end;
    {
        const Stream brief = device.make_stream();
        y = brief.allocate<u32>(256);
        work::late_copy(brief, brief.upload(counting(256)), y, rounds);
        end = brief.event();
    }
    end.synchronize();
    CHECK(y.download() == counting(256));
}

TEST_CASE_METHOD(OnDevice, "a fill takes any element, and touches only its own bytes") {
    const auto check = [&]<std::size_t size>(const std::array<u8, size>& value) {
        for (const std::size_t count : {0U, 1U, 2U, 7U, 1001U}) {
            std::vector<std::array<u8, size>> expected(count + 4);
            auto buffer = device.upload(expected);
            stream.fill(buffer.view(3, count), value);
            std::fill_n(expected.begin() + 3, count, value);
            CHECK(buffer.download() == expected);
        }
    };
    check(std::array<u8, 1>{7});
    check(std::array<u8, 2>{1, 2});
    check(std::array<u8, 3>{1, 2, 3});
    check(std::array<u8, 3>{5, 5, 5});
    check(std::array<u8, 4>{1, 2, 3, 4});
    check(std::array<u8, 8>{1, 2, 3, 4, 5, 6, 7, 8});
}

TEST_CASE_METHOD(OnDevice, "pinned memory is copied in order, and kernels reach it") {
    PinnedBuffer<u32> up = device.allocate_pinned<u32>(1000);
    PinnedBuffer<u32> down = device.allocate_pinned<u32>(1000);
    std::iota(up.begin(), up.end(), 0U);
    Buffer<u32> y = device.allocate<u32>(1000);
    stream.copy(up, y);
    up = {};
    work::add(stream, y, 1);
    stream.copy(y, down);
    work::add(stream, down, 1);
    stream.event().synchronize();
    CHECK(Words(down.begin(), down.end()) == counting(1000, 2));
    const PinnedBuffer<u32> none = device.allocate_pinned<u32>(0);
    CHECK(none.data() == nullptr);
}

TEST_CASE_METHOD(OnDevice, "copies and events cross between devices") {
    std::vector<Device> others = Device::all();
    std::erase(others, device);
    if (others.empty()) SKIP("this machine has one device");
    for (const Device& other : others) {
        CAPTURE(other.id());
        constexpr std::size_t count = 3'000'001;
        Buffer<u32> here = device.upload(counting(count));
        Buffer<u32> there = other.allocate<u32>(count);
        stream.copy(here, there);
        other.stream().wait(stream.event());
        work::add(other.stream(), there, 5);
        stream.copy(there, here);
        CHECK((here.download() == counting(count, 5)));
        CHECK_REFUSED(stream.event().seconds_since(other.stream().event()), invalid_argument, "share no clock");
    }
}

TEST_CASE_METHOD(OnDevice, "a kernel's failure is thrown once, on its own stream") {
    if (device.backend() == Backend::sim) SKIP("the simulator throws from the launch");
    const Stream other = device.make_stream();
    work::require_small(other, device.upload<u32>({1, 200}));
    stream.synchronize();
    CHECK_REFUSED(other.synchronize(), kernel_failed, "200 is too large");
    other.synchronize();

    work::require_small(other, device.upload<u32>({300}));
    CHECK_REFUSED(device.synchronize(), kernel_failed, "300 is too large");
}

TEST_CASE_METHOD(OnDevice, "a cube count comes from the device, cut down to the caller's most") {
    const auto seen = [&](Words counts, CubeCount most) {
        Buffer<u32> y = device.upload(Words(16));
        for (u32& count : counts) count -= 1;
        Buffer<u32> on_device = device.upload(counts);
        work::add(stream, on_device, 1);
        work::trace_grid(stream, {on_device, most}, y);
        Words found = y.download();
        std::erase(found, 0);
        return found;
    };
    CHECK(seen({3}, CubeCount(8)) == Words{3300, 3300, 3301, 3301, 3302, 3302});
    CHECK(seen({0xFFFF'FFFF}, CubeCount(2)) == Words{2200, 2200, 2201, 2201});
    CHECK(seen({0}, CubeCount(8)).empty());
    CHECK(seen({1, 2, 1}, {3, 3, 2}) == Words{2100, 2100, 2101, 2101});
    CHECK(seen({1}, {3, 1, 2}) == Words{2100, 2100, 2101, 2101});
}

TEST_CASE_METHOD(OnDevice, "warming up takes a launcher's name, or none") {
    work::warm_up(device, "add");
    work::warm_up(device);
    CHECK_REFUSED(work::warm_up(device, "subtract"), invalid_argument, "\"subtract\"");
}
