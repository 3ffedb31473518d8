// Recording and replay.
#include <random>

#include "runtime/work.hpp"

using namespace test;

TEST_CASE_METHOD(OnDevice, "a graph runs nothing until it is replayed, on any stream") {
    Buffer<u32> y = device.upload<u32>({0, 0});
    const Graph graph = device.record([&](const Stream& recording) {
        for (int i = 0; i < 100; ++i) work::add(recording, y, 1);
    });
    CHECK(y.download() == Words{0, 0});
    for (int i = 0; i < 10; ++i) stream.replay(graph);
    CHECK(y.download() == Words{1000, 1000});

    const Stream other = device.make_stream();
    for (int i = 0; i < 10; ++i) (i % 2 == 0 ? other : stream).replay(graph);
    CHECK(y.download() == Words{2000, 2000});
    stream.replay(Graph());
    stream.replay(device.record([](const Stream&) mutable {}));
}

TEST_CASE_METHOD(OnDevice, "a graph holds copies, fills, writes, scratch memory and other graphs") {
    Buffer<u32> y = device.allocate<u32>(3);
    const Graph inner = device.record([&](const Stream& recording) { work::twice(recording, y, 0); });
    const Graph outer = device.record([&](const Stream& recording) {
        Buffer<u32> between = recording.allocate<u32>(3);
        recording.fill(between, 1);
        recording.write(between.view(1, 1), Words{5});
        work::accumulate(recording, recording.upload<u32>({10, 20, 30}), between);
        recording.copy(between, y);
        recording.replay(inner);
    });
    for (int round = 0; round < 2; ++round) {
        stream.fill(device.allocate<u32>(3), 99);
        stream.replay(outer);
        CHECK(y.download() == Words{22, 50, 62});
    }
}

TEST_CASE_METHOD(OnDevice, "a graph of slow and quick commands on random parts of a buffer keeps its meaning") {
    constexpr std::size_t length = 64;
    Words expected = counting(16 * length);
    Buffer<u32> all = device.upload(expected);
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
    std::vector<std::array<std::size_t, 3>> commands;
    while (commands.size() < 300) {
        const std::size_t from = random() % (15 * length);
        const std::size_t to = random() % (15 * length);
        if (from + length <= to || to + length <= from) commands.push_back({random() % 8, from, to});
    }
    const Graph graph = device.record([&](const Stream& recording) {
        for (const auto& [kind, from, to] : commands) {
            if (kind == 0) recording.fill(all.view(to, length), static_cast<u32>(from));
            if (kind == 1) recording.copy(all.view(from, length), all.view(to, length));
            if (kind == 2) work::late_copy(recording, all.view(from, length), all.view(to, length), rounds / 100);
            if (kind > 2) work::accumulate(recording, all.view(from, length), all.view(to, length));
        }
    });
    for (int replay = 0; replay < 4; ++replay) {
        for (const auto& [kind, from, to] : commands) {
            for (std::size_t i = 0; i < length; ++i)
                expected[to + i] =
                    kind == 0 ? static_cast<u32>(from) : expected[from + i] + (kind > 2 ? expected[to + i] : 0);
        }
        stream.replay(graph);
        CHECK(all.download() == expected);
    }
}

TEST_CASE_METHOD(OnDevice, "a graph keeps its buffers, and may be dropped while it runs") {
    Buffer<u32> y = device.allocate<u32>(256);
    Graph graph = device.record(
        [&](const Stream& recording) { work::late_copy(recording, device.upload(counting(256)), y, rounds); });
    stream.fill(device.allocate<u32>(256), 0);
    const Stream other = device.make_stream();
    other.wait(stream.event());
    other.replay(graph);
    graph = {};
    for (int i = 0; i < 2; ++i) stream.fill(device.allocate<u32>(256), 0);
    CHECK(y.download() == counting(256));
    y = {};
    device.trim();
    CHECK(device.memory().held_bytes == 0);
}

TEST_CASE_METHOD(OnDevice, "a graph's replays take turns with those of a graph that holds it") {
    const Buffer<u32> x = device.upload(counting(256));
    Buffer<u32> y = device.upload(Words(256));
    const Graph inner = device.record([&](const Stream& recording) {
        Buffer<u32> between = recording.allocate<u32>(256);
        work::late_copy(recording, y, between, rounds);
        work::accumulate(recording, x, between);
        recording.copy(between, y);
    });
    const Stream other = device.make_stream();
    stream.replay(inner);
    other.replay(device.record([&](const Stream& recording) { recording.replay(inner); }));
    CHECK(y.view(255, 1).download() == Words{510});
}

TEST_CASE_METHOD(OnDevice, "a replayed kernel's failure is reported") {
    const Buffer<u32> x = device.upload<u32>({400});
    const Graph graph = device.record([&](const Stream& recording) { work::require_small(recording, x); });
    const auto replay = [&] {
        stream.replay(graph);
        for (const Event end = stream.event(); !end.done();) {
        }
        CHECK_NOTHROW(device.make_stream().synchronize());
        stream.synchronize();
    };
    CHECK_REFUSED(replay(), kernel_failed, "400 is too large");
    stream.synchronize();
}

TEST_CASE_METHOD(OnDevice, "a recording refuses to wait, and its stream ends with it") {
    Buffer<u32> y = device.upload<u32>({0});
    Words host(1);
    CHECK_REFUSED(device.record([](const Stream& s) { s.synchronize(); }), invalid_argument, "is recording");
    CHECK_REFUSED(device.record([](const Stream& s) { (void)s.event(); }), invalid_argument, "is recording");
    CHECK_REFUSED(device.record([&](const Stream& s) { s.read(y, host); }), invalid_argument, "is recording");

    Stream escaped = stream;
    const Graph graph = device.record([&](const Stream& recording) { work::add(escaped = recording, y, 1); });
    CHECK_REFUSED(work::add(escaped, y, 1), invalid_argument, "after its recording");
    stream.replay(graph);
    CHECK(y.download() == Words{1});
}
