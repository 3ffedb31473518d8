// Life inside a CUDA application.
#include <catch2/generators/catch_generators.hpp>
#include <cubex/interop/cuda.hpp>
#include <thread>

#include "runtime/work.hpp"
#include "support/cache.hpp"
#include "support/cuda_driver.hpp"

using namespace test;

namespace {

constexpr u32 word_count = 256;
constexpr std::size_t bytes = word_count * sizeof(u32);

struct CudaApplication : OnDevice {
    CudaApplication() {
        if (device.backend() != Backend::cuda) SKIP("this is not a CUDA device");
        CUDA(cuCtxPushCurrent)(cuda_context(device));
        CUDA(cuStreamCreate)(&theirs, 0U);
        CUDA(cuMemAlloc)(&memory, bytes);
        CUDA(cuMemsetD32Async)(memory, 1U, word_count, theirs);
    }
    CudaApplication(const CudaApplication&) = delete;
    CudaApplication& operator=(const CudaApplication&) = delete;
    ~CudaApplication() noexcept(false) {
        CUDA(cuStreamDestroy)(theirs);
        CUDA(cuMemFree)(memory);
        CUDA(cuCtxPopCurrent)(nullptr);
    }

    [[nodiscard]] u32* pointer() const { return reinterpret_cast<u32*>(memory); }
    [[nodiscard]] Words contents() const {
        Words words(word_count);
        CUDA(cuStreamSynchronize)(theirs);
        CUDA(cuMemcpyDtoH)(words.data(), memory, bytes);
        return words;
    }

    CUstream theirs = nullptr;
    CUdeviceptr memory = 0;
};

}  // namespace

TEST_CASE_METHOD(OnDevice, "CUDA's handles are refused on other devices") {
    if (device.backend() == Backend::cuda) SKIP("this is a CUDA device");
    CHECK_REFUSED(adopt_cuda_stream(device, nullptr), invalid_argument, "needs a CUDA device");
    const Buffer<int> one = device.allocate<int>(1);
    CHECK_REFUSED(cuda_pointer(stream, one), invalid_argument, "needs a CUDA device");
}

TEST_CASE_METHOD(CudaApplication, "kernels run on the application's stream and memory") {
    CUstream handle = GENERATE(true, false) ? theirs : nullptr;
    {
        const Stream adopted = adopt_cuda_stream(device, handle);
        CHECK(cuda_stream(adopted) == handle);
        const auto y = adopt_cuda_memory(device, pointer(), word_count);
        work::twice(adopted, y, 0);
        Buffer<u32> between = adopted.allocate<u32>(word_count);
        work::late_copy(adopted, adopted.upload(counting(word_count)), between, rounds);
        work::accumulate(adopted, between, y);
    }
    stream.fill(device.allocate<u32>(word_count), 0);
    CHECK(contents() == counting(word_count, 2));
}

TEST_CASE_METHOD(CudaApplication, "memory that the device cannot reach is refused") {
    Words words(4);
    CHECK_REFUSED(adopt_cuda_memory(device, words.data(), 4), invalid_argument, "cannot adopt");
    CHECK_REFUSED(adopt_cuda_memory(device, pointer(), 1 << 30), invalid_argument, "cannot adopt");
    CHECK_REFUSED(adopt_cuda_stream(device, CU_STREAM_PER_THREAD), invalid_argument, "per-thread");
}

TEST_CASE_METHOD(CudaApplication, "the application works on cubex's stream, events and memory") {
    Buffer<u32> x = device.allocate<u32>(word_count);
    Buffer<u32> y = device.allocate<u32>(word_count);
    CUDA(cuMemsetD32Async)(reinterpret_cast<CUdeviceptr>(cuda_pointer(stream, x)), 8U, word_count, cuda_stream(stream));
    work::late_copy(stream, x, y, rounds);
    const Event end = stream.event();
    CUDA(cuStreamWaitEvent)(theirs, cuda_event(end), 0U);
    CUDA(cuMemcpyAsync)(memory, reinterpret_cast<CUdeviceptr>(cuda_pointer(stream, y)), bytes, theirs);
    CHECK(contents() == Words(word_count, 8));
}

TEST_CASE_METHOD(CudaApplication, "a capture frees what an earlier one kept") {
    const Stream adopted = adopt_cuda_stream(device, theirs);
    for (int round = 0; round < 20; ++round) {
        CUgraph graph = nullptr;
        const auto y = adopt_cuda_memory(device, pointer(), word_count);
        work::add(adopted, y, 1);
        CUDA(cuStreamBeginCapture)(theirs, CU_STREAM_CAPTURE_MODE_GLOBAL);
        work::add(adopted, y, 100);
        CUDA(cuStreamEndCapture)(theirs, &graph);
        CUDA(cuGraphDestroy)(graph);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    CHECK(contents() == Words(word_count, 21));
    device.trim();
}

TEST_CASE_METHOD(CudaApplication, "the application captures first launches, scratch memory and uploads") {
    const EmptyCache cache;
    device.set_tuning(true);
    CUgraph graph = nullptr;
    CUDA(cuStreamBeginCapture)(theirs, CU_STREAM_CAPTURE_MODE_GLOBAL);
    {
        const Stream adopted = adopt_cuda_stream(device, theirs);
        const auto y = adopt_cuda_memory(device, pointer(), word_count);
        work::twice(adopted, y, 0);
        work::accumulate(adopted, adopted.upload(Words(word_count, 1)), y);
        CHECK_REFUSED(adopted.synchronize(), invalid_argument, "is recording");
    }
    CUDA(cuStreamEndCapture)(theirs, &graph);
    CHECK_FALSE(exists(cache.tuning));
    CHECK(contents() == Words(word_count, 1));

    CUgraphExec executable = nullptr;
    CUDA(cuGraphInstantiateWithFlags)(&executable, graph, 0U);
    CUDA(cuGraphDestroy)(graph);
    device.trim();
    CHECK(device.memory().used_bytes != 0);
    for (int i = 0; i < 3; ++i) CUDA(cuGraphLaunch)(executable, theirs);
    CHECK(contents() == Words(word_count, 15));

    // The driver says on a thread of its own that the graph has gone.
    CUDA(cuGraphExecDestroy)(executable);
    for (int i = 0; i < 5000 && device.memory().used_bytes != 0; ++i)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    CHECK(device.memory().used_bytes == 0);
}
