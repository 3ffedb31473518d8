#include <cubex/interop/dlpack.hpp>

#include "runtime/work.hpp"

using namespace test;

TEST_CASE_METHOD(OnDevice, "a tensor goes out through DLPack and comes back, with no copy") {
    Buffer<float> matrix = device.upload<float>({0, 1, 2, 3, 10, 20, 30});
    const auto transposed = tensor(matrix.view(1, 6), {3, 2}, {1, 3});
    if (device.backend() == Backend::vulkan) {
        CHECK_REFUSED(to_dlpack(transposed), invalid_argument, "vulkan_buffer");
        return;
    }
    DLManagedTensor* const managed = to_dlpack(transposed);
    DLTensor described = managed->dl_tensor;
    CHECK(described.device.device_type == (device.backend() == Backend::cuda ? kDLCUDA : kDLCPU));
    CHECK(described.dtype.code == kDLFloat);
    CHECK(described.dtype.bits == 32);
    CHECK(std::vector(described.shape, described.shape + described.ndim) == std::vector<i64>{3, 2});
    CHECK(std::vector(described.strides, described.strides + 2) == std::vector<i64>{1, 3});
    stream.write(matrix.view(1, 1), std::vector<float>{100});
    matrix = {};

    CHECK_REFUSED((from_dlpack<i32, 2>(device, described)), invalid_argument, "are float32, and not int32");
    CHECK_REFUSED((from_dlpack<float, 3>(device, described)), invalid_argument, "2 axes, and not 3");
    Buffer<float> sums = device.allocate<float>(3);
    described.strides = nullptr;
    work::sum_rows(stream, from_dlpack<const float, 2>(device, described), sums);
    CHECK(sums.download() == std::vector<float>{102, 13, 50});
    described.device.device_type = kDLMetal;
    CHECK_REFUSED((from_dlpack<float, 2>(device, described)), invalid_argument, "it lies on");

    work::sum_rows(stream, from_dlpack<const float, 2>(device, managed), sums);
    CHECK(sums.download() == std::vector<float>{110, 22, 33});
    device.synchronize();
    CHECK(device.memory().used_bytes == 3 * sizeof(float));
}

#ifdef DLPACK_MAJOR_VERSION
TEST_CASE_METHOD(OnDevice, "a read-only tensor stays so, and one that is refused is still deleted") {
    if (device.backend() == Backend::vulkan) SKIP("DLPack is for CUDA and the host");
    {
        const Buffer<float> values = device.upload<float>({1, 2});
        CHECK_REFUSED((from_dlpack<float, 1>(device, to_dlpack_versioned(tensor(values, {2})))),
                      invalid_argument,
                      "read-only");
        const auto taken = from_dlpack<const float, 1>(device, to_dlpack_versioned(tensor(values, {2})));
        stream.synchronize();
        CHECK(taken.storage().download() == std::vector<float>{1, 2});
    }
    device.synchronize();
    CHECK(device.memory().used_bytes == 0);
}
#endif
