// A GPU's primary context, which other libraries in the process share.
#pragma once
#include "cuda/adapter.hpp"

namespace cubex::detail::cuda {

class Primary {
public:
    explicit Primary(const Gpu& owner) : gpu(owner) {
        gpu.check(gpu.api.cuDevicePrimaryCtxRetain(&handle, gpu.device), "making a context");
    }
    Primary(const Primary&) = delete;
    Primary& operator=(const Primary&) = delete;
    ~Primary() { gpu.api.cuDevicePrimaryCtxRelease(gpu.device); }

    const Gpu& gpu;
    CUcontext handle = nullptr;
};

// Makes the context current for a scope, and leaves the thread as it found it. If that fails, so does the call that
// follows, which is where it is reported.
class Current {
public:
    explicit Current(const Primary& context) noexcept : api(context.gpu.api) {
        CUcontext current = nullptr;
        api.cuCtxGetCurrent(&current);
        pushed_ = current != context.handle && api.cuCtxPushCurrent(context.handle) == CUDA_SUCCESS;
    }
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current() {
        CUcontext popped = nullptr;
        if (pushed_) api.cuCtxPopCurrent(&popped);
    }

    const Api* operator->() const { return &api; }

    const Api& api;

private:
    bool pushed_ = false;
};

// As Current, for calls that allocate or wait. A capture forbids those by default, even where they touch nothing of it.
class Relaxed : public Current {
public:
    explicit Relaxed(const Primary& context) noexcept : Current(context) {
        api.cuThreadExchangeStreamCaptureMode(&mode_);
    }
    Relaxed(const Relaxed&) = delete;
    Relaxed& operator=(const Relaxed&) = delete;
    ~Relaxed() { api.cuThreadExchangeStreamCaptureMode(&mode_); }

private:
    CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

}  // namespace cubex::detail::cuda
