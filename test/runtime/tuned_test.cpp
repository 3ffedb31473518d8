// Tuning on a real device, where which variant wins is not for a test to say.
#include <algorithm>

#include "runtime/work.hpp"
#include "support/cache.hpp"

using namespace test;

TEST_CASE_METHOD(OnDevice, "tuning leaves a kernel that accumulates to run once") {
    const EmptyCache cache;
    const Buffer<u32> x = device.upload(counting(1000));
    Buffer<u32> y = device.upload(Words(1000, 7));
    work::accumulate(stream, y, y);
    CHECK_FALSE(exists(cache.tuning));

    device.set_tuning(true);
    work::accumulate(stream, x, y);
    CHECK(y.download() == counting(1000, 14));
    work::accumulate(stream, y.view(1, 2), y.view(1, 2));
    CHECK(y.view(0, 4).download() == Words{14, 30, 32, 17});
    const std::string results = read_file(cache.tuning);
    CHECK(std::ranges::count(results, '\n') == 3);
    CHECK(std::ranges::count(results, ',') >= 4);
}

TEST_CASE_METHOD(OnDevice, "tuning passes over a variant that cannot get its memory") {
    const EmptyCache cache;
    Buffer<u32> y = device.upload(Words(100, 3));
    device.set_memory_limit(1 << 20);
    CHECK_REFUSED(work::twice(stream, y, 1 << 20), out_of_memory, "scratch memory");
    device.set_tuning(true);
    work::twice(stream, y, 1 << 20);
    CHECK(y.download() == Words(100, 6));
    CHECK_FALSE(exists(cache.tuning));
}

TEST_CASE_METHOD(OnDevice, "a recording never tunes") {
    const EmptyCache cache;
    device.set_tuning(true);
    Buffer<u32> y = device.upload(Words(100, 3));
    stream.replay(device.record([&](const Stream& recording) { work::accumulate(recording, y, y); }));
    CHECK(y.download() == Words(100, 6));
    CHECK_FALSE(exists(cache.tuning));
}
