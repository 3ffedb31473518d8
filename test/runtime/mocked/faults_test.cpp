// Failures that a real driver will not give on demand.
#include "runtime/mocked/fake.hpp"

using namespace test;

TEST_CASE_METHOD(Fake, "when others have taken the memory, the pool trims, tries again, and then throws") {
    (void)device.allocate<u8>(30 << 20);
    CHECK(gpu().allocated_bytes == 30 << 20);
    gpu().taken_by_others = gpu().properties.memory_bytes - (41 << 20);
    const Buffer<u8> exact = device.allocate<u8>((40 << 20) + 1);
    CHECK(gpu().allocated_bytes == exact.size());
    CHECK_REFUSED(device.allocate<u8>(2 << 20), out_of_memory, "it is out of memory");
    CHECK(device.upload<int>({4}).download() == std::vector{4});
}

TEST_CASE_METHOD(Fake, "sizes that keep changing do not fill the device") {
    for (std::size_t mebibytes = 1; mebibytes < 60; ++mebibytes) {
        (void)device.allocate<u8>(mebibytes << 20);
        CHECK(gpu().allocated_bytes <= 200 << 20);
    }
}

TEST_CASE_METHOD(Fake, "a lost device is an error at every later wait, which names the recent kernels") {
    const Variant variants[] = {variant("first"), variant("second")};
    const Launcher first{"first", {variants, 1}};
    const Launcher second{"second", {variants + 1, 1}};
    const Buffer<int> buffer = device.upload<int>({1});
    launch(device.stream(), first, {});
    launch(device.stream(), second, {});
    gpu().lost = true;
    CHECK_REFUSED(device.stream().synchronize(), device_fault, "the latest first, are second, first");
    CHECK_REFUSED(buffer.download(), device_fault, "the device is lost");
}

TEST_CASE_METHOD(Fake, "of 200 variants a launch loads one, and warming up loads the rest") {
    const std::vector<Variant> variants(200, variant("same"));
    const Launcher launcher{"many", variants};
    launch(device.stream(), launcher, {});
    CHECK(gpu().loads == 1);
    warm_up(device, {&launcher}, {});
    CHECK(gpu().loads == 200);
}
