// A suite apart, since CUDA never recovers from this within a process.
#include "runtime/work.hpp"

using namespace test;

TEST_CASE_METHOD(OnDevice, "a kernel that traps is an error at the next wait, and everything can still be dropped") {
    if (device.backend() != Backend::cuda) SKIP("only CUDA is sure to catch a stray write");
    Buffer<u32> y = device.upload<u32>({1});
    const Stream other = device.make_stream();
    const Graph graph = device.record([&](const Stream& recording) { work::add(recording, y, 1); });
    work::stray(other, y, u64{1} << 44);
    CHECK_REFUSED(other.synchronize(), device_fault, "the latest first, are stray");
    CHECK_REFUSED(y.download(), device_fault, "CUDA_ERROR");
    CHECK_REFUSED(work::add(stream, y, 1), device_fault, "CUDA_ERROR");
}
