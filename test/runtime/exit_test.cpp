// A suite apart, since it leaves its device open. What it tests happens after main: the process must end cleanly.
#include <catch2/catch_test_macros.hpp>

#include "support/device.hpp"

namespace {

// Made before any driver is loaded, and so destroyed after the driver's own statics.
cubex::Buffer<int> early;

}  // namespace

TEST_CASE("buffers may be statics, with work queued at exit") {
    const cubex::Device device = test::device();
    static const cubex::Buffer<int> late = device.upload(std::vector<int>(1 << 22, 1));
    early = device.allocate<int>(late.size());
    for (int round = 0; round < 10; ++round) device.stream().copy(late, early);
    CHECK(early.size() == late.size());
}
