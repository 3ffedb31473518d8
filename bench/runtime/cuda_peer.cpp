#include <cubex/interop/cuda.hpp>

#include "nudge_fatbin.h"
#include "runtime/peers.hpp"
#include "support/cuda_driver.hpp"

namespace bench {
namespace {

// The context is current only within a call, so that cubex gains nothing by it.
class Driver final : public CudaPeer {
public:
    Driver(const cubex::Device& device, cubex::View<cubex::u32> y)
        : device_(device), y_(cubex::cuda_pointer(device.stream(), y)) {
        const Entered entered(*this);
        CUDA(cuStreamCreate)(&stream_, CU_STREAM_NON_BLOCKING);
    }
    ~Driver() override try {
        const Entered entered(*this);
        if (graph_ != nullptr) CUDA(cuGraphExecDestroy)(graph_);
        if (module_ != nullptr) CUDA(cuModuleUnload)(module_);
        CUDA(cuMemFreeHost)(pinned_);
        CUDA(cuMemFree)(memory_);
        CUDA(cuStreamDestroy)(stream_);
    } catch (const std::runtime_error&) {
        return;
    }

private:
    struct Entered {
        explicit Entered(const Driver& driver) { CUDA(cuCtxPushCurrent)(driver.context_); }
        Entered(const Entered&) = delete;
        Entered& operator=(const Entered&) = delete;
        ~Entered() noexcept(false) { CUDA(cuCtxPopCurrent)(nullptr); }
    };

    void load() override {
        const Entered entered(*this);
        CUDA(cuModuleLoadData)(&module_, nudge_fatbin);
        CUDA(cuModuleGetFunction)(&function_, module_, "nudge");
    }
    void launch(int count) override {
        const Entered entered(*this);
        unsigned length = 32;
        unsigned key = 1;
        void* arguments[] = {static_cast<void*>(&y_), &length, &key};
        for (int i = 0; i < count; ++i)
            CUDA(cuLaunchKernel)(function_, 1U, 1U, 1U, 32U, 1U, 1U, 0U, stream_, arguments, nullptr);
    }
    void wait() override { CUDA(cuStreamSynchronize)(stream_); }
    void allocate(std::size_t bytes) override {
        CUdeviceptr memory = 0;
        CUDA(cuMemAllocAsync)(&memory, bytes, stream_);
        CUDA(cuMemFreeAsync)(memory, stream_);
    }
    void record(int launches) override {
        const Entered entered(*this);
        CUgraph graph = nullptr;
        CUDA(cuStreamBeginCapture)(stream_, CU_STREAM_CAPTURE_MODE_GLOBAL);
        launch(launches);
        CUDA(cuStreamEndCapture)(stream_, &graph);
        CUDA(cuGraphInstantiateWithFlags)(&graph_, graph, 0U);
        CUDA(cuGraphDestroy)(graph);
    }
    void replay() override { CUDA(cuGraphLaunch)(graph_, stream_); }
    void transfer(std::size_t bytes, bool up) override {
        const Entered entered(*this);
        if (pinned_ == nullptr) {
            CUDA(cuMemAllocHost)(&pinned_, bytes);
            CUDA(cuMemAlloc)(&memory_, bytes);
        }
        const auto host = reinterpret_cast<CUdeviceptr>(pinned_);
        CUDA(cuMemcpyAsync)(up ? memory_ : host, up ? host : memory_, bytes, stream_);
    }

    cubex::Device device_;
    CUcontext context_ = cubex::cuda_context(device_);
    cubex::u32* y_;
    CUstream stream_ = nullptr;
    CUmodule module_ = nullptr;
    CUfunction function_ = nullptr;
    CUgraphExec graph_ = nullptr;
    void* pinned_ = nullptr;
    CUdeviceptr memory_ = 0;
};

}  // namespace

std::unique_ptr<CudaPeer> cuda_peer(const cubex::Device& device, cubex::View<cubex::u32> y) {
    return std::make_unique<Driver>(device, y);
}

}  // namespace bench
