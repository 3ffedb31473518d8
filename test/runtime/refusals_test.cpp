// Calls that would give a wrong result, and so are refused before they write anything.
#include "runtime/work.hpp"
#include "support/cache.hpp"

using namespace test;

TEST_CASE_METHOD(OnDevice, "an output may overlap itself only where it is updated atomically") {
    Buffer<u32> y = device.upload(Words(12, 0));
    CHECK_REFUSED(work::mark_each(stream, tensor(y, {1, 64}, {1, 0})),
                  invalid_argument,
                  "the strides [1, 0], so its elements overlap");
    CHECK_REFUSED(work::mark_each(stream, tensor(y, {3, 4}, {3, 1})), invalid_argument, "its elements overlap");
    CHECK(y.download() == Words(12, 0));

    work::mark_each(stream, tensor(y, {3, 2}, {2, 3}));
    work::mark_each(stream, tensor(y, {0, 5}, {0, 0}));
    work::count_each(stream, tensor(y, {2, 64}, {11, 0}));
    CHECK(y.download() == Words{65, 0, 1, 1, 1, 1, 0, 1, 0, 0, 0, 64});
}

TEST_CASE_METHOD(OnDevice, "steps write nothing if a later launch is refused") {
    Buffer<u32> y = device.upload({1U, 2U});
    CHECK_REFUSED(work::add_in_turn(stream, y, 10, 1), invalid_argument, "it expects amount < 10");
    device.set_memory_limit(1 << 20);
    CHECK_REFUSED(work::add_in_turn(stream, y, 5, 1 << 20), out_of_memory, "scratch memory");
    CHECK(y.download() == Words{1, 2});

    work::add_in_turn(stream, y, 5, 1);
    CHECK(y.download() == Words{106, 107});
}

TEST_CASE_METHOD(OnDevice, "the host cannot read what the open recording writes") {
    const Buffer<u32> x = device.upload(Words(4, 7));
    Buffer<u32> y = device.upload(Words(8, 0));
    Buffer<u32> z = device.upload(Words(4, 0));
    const Graph inner = device.record([&](const Stream& recording) { recording.fill(z, 3); });
    stream.replay(device.record([&](const Stream& recording) {
        CHECK(y.download() == Words(8, 0));
        work::accumulate(recording, x, y.view(0, 4));
        recording.replay(inner);
        Words read(2);
        CHECK_REFUSED(y.download(), invalid_argument, "what the open recording writes");
        CHECK_REFUSED(stream.read(y.view(3, 2), read), invalid_argument, "what the open recording writes");
        CHECK_REFUSED(z.download(), invalid_argument, "what the open recording writes");
        CHECK(y.view(4, 4).download() == Words(4, 0));
        CHECK(x.download() == Words(4, 7));
    }));
    CHECK(y.download() == Words{7, 7, 7, 7, 0, 0, 0, 0});
}

TEST_CASE_METHOD(OnDevice, "launches_of names the variants that a call took, and no trial") {
    Buffer<u32> y = device.upload(Words(100, 1));
    const std::vector<LaunchRecord> launches = launches_of([&] { work::twice(stream, y, 0); });
    REQUIRE(launches.size() == 2);
    CHECK(launches[1].variant == "twice_0_step1_0");
    CHECK(launches[1].cube_count == CubeCount{2});
    CHECK(launches[1].cube_dim == CubeDim{64});
    CHECK(launches[1].tensor_cores == TensorCores::none);
    const std::string& own = device.properties().architecture;
    const std::string target = device.backend() == Backend::cpu    ? (own == "baseline" ? "cpu" : own)
                               : device.backend() == Backend::cuda ? own.substr(0, own.size() - 1)
                                                                   : device.id().substr(0, device.id().find(':'));
    CHECK(launches[1].target.starts_with(target));

    const EmptyCache cache;
    device.set_tuning(true);
    CHECK(launches_of([&] { work::accumulate(stream, y, y); }).size() == 1);
}
