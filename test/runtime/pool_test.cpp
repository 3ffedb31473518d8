// The memory pool of a real device.
#include "runtime/work.hpp"

using namespace test;

namespace {
constexpr u64 mebibyte = 1 << 20;
}

TEST_CASE_METHOD(OnDevice, "memory that is dropped is reused, and a trim returns it") {
    u64 most_reserved = 0;
    u64 first_reserved = 0;
    for (int round = 0; round < (device.backend() == Backend::sim ? 10 : 1000); ++round) {
        Buffer<u32> y = device.allocate<u32>(mebibyte);
        stream.fill(y.view(0, 16), 1);
        most_reserved = std::max(most_reserved, device.memory().reserved_bytes);
        if (round == 0) first_reserved = most_reserved;
    }
    CHECK(most_reserved == first_reserved);
    CHECK(device.memory().used_bytes == 0);
    CHECK(device.memory().peak_used_bytes == 4 * mebibyte);
    device.trim();
    CHECK(device.memory().held_bytes == 0);
    CHECK(device.memory().reserved_bytes == 0);
}

TEST_CASE_METHOD(OnDevice, "at its limit the pool gives up what it kept, then throws, and goes on") {
    device.set_memory_limit(10 * mebibyte);
    CHECK(device.memory().limit_bytes == 10 * mebibyte);
    stream.fill(device.allocate<u8>(6 * mebibyte), 1);
    Buffer<u8> large = device.allocate<u8>(9 * mebibyte);
    CHECK(device.memory().used_bytes == 9 * mebibyte);
    CHECK_REFUSED(device.allocate<u8>(2 * mebibyte),
                  out_of_memory,
                  "memory limit of 10485760 bytes, with 9437184 bytes in use");

    Buffer<u32> y = device.upload<u32>({1, 2});
    work::add(stream, y, 1);
    CHECK(y.download() == Words{2, 3});
}

TEST_CASE_METHOD(OnDevice, "a GPU that is full throws, and goes on") {
    if (!device.properties().is_gpu) SKIP("a host's memory is promised before it is found");
    const u64 piece = std::min(device.properties().max_allocation_bytes, device.properties().memory_bytes / 8);
    std::vector<Buffer<u8>> pieces;
    const auto take_all = [&] {
        while (true) pieces.push_back(device.allocate<u8>(piece));
    };
    CHECK_REFUSED(take_all(), out_of_memory, "it is out of memory");
    pieces.clear();
    Buffer<u32> y = device.allocate<u32>(piece / 8);
    stream.fill(y.view(0, 2), 5);
    CHECK(y.view(0, 2).download() == Words{5, 5});
}

TEST_CASE_METHOD(OnDevice, "scratch memory serves several streams at once") {
    std::vector<Stream> streams{stream, device.make_stream(), device.make_stream()};
    std::vector<Buffer<u32>> all(streams.size());
    for (u32 i = 0; i < streams.size(); ++i) all[i] = device.upload(Words(4096, i + 1));
    for (int round = 0; round < 10; ++round) {
        for (u32 i = 0; i < streams.size(); ++i) work::twice(streams[i], all[i], 0);
    }
    for (u32 i = 0; i < streams.size(); ++i) CHECK((all[i].download() == Words(4096, (i + 1) << 10)));
    CHECK(device.memory().used_bytes == streams.size() * 4096 * sizeof(u32));
}
