// The part of the CUDA driver API that cubex uses, found at run time.
#pragma once
#include <cuda.h>

#include <string>

namespace cubex::detail::cuda {

// cuda.h renames a function to its current version, as cuMemAlloc to cuMemAlloc_v2, so a name is expanded before it
// is quoted.
#define CUBEX_QUOTE(name) #name
#define CUBEX_FUNCTION(name) decltype(&::name) name = reinterpret_cast<decltype(&::name)>(require(CUBEX_QUOTE(name)))

class Api {
    // Ahead of the functions, whose initialisers use it.
    void* library_;

public:
    // Throws if the driver is missing, or lacks a function. The library stays loaded for good.
    Api();

    // As CUDA_ERROR_OUT_OF_MEMORY (out of memory).
    [[nodiscard]] std::string describe(CUresult result) const;

    CUBEX_FUNCTION(cuInit);
    CUBEX_FUNCTION(cuGetErrorName);
    CUBEX_FUNCTION(cuGetErrorString);
    CUBEX_FUNCTION(cuDeviceGetCount);
    CUBEX_FUNCTION(cuDeviceGet);
    CUBEX_FUNCTION(cuDeviceGetName);
    CUBEX_FUNCTION(cuDeviceGetAttribute);
    CUBEX_FUNCTION(cuDeviceTotalMem);
    CUBEX_FUNCTION(cuDevicePrimaryCtxRetain);
    CUBEX_FUNCTION(cuDevicePrimaryCtxRelease);
    CUBEX_FUNCTION(cuCtxGetCurrent);
    CUBEX_FUNCTION(cuCtxPushCurrent);
    CUBEX_FUNCTION(cuCtxPopCurrent);
    CUBEX_FUNCTION(cuDriverGetVersion);
    CUBEX_FUNCTION(cuStreamCreate);
    CUBEX_FUNCTION(cuStreamDestroy);
    CUBEX_FUNCTION(cuStreamSynchronize);
    CUBEX_FUNCTION(cuStreamGetCtx);
    CUBEX_FUNCTION(cuStreamWaitEvent);
    CUBEX_FUNCTION(cuStreamBeginCapture);
    CUBEX_FUNCTION(cuStreamEndCapture);
    CUBEX_FUNCTION(cuThreadExchangeStreamCaptureMode);
    CUBEX_FUNCTION(cuEventCreate);
    CUBEX_FUNCTION(cuEventDestroy);
    CUBEX_FUNCTION(cuEventRecord);
    CUBEX_FUNCTION(cuEventQuery);
    CUBEX_FUNCTION(cuEventSynchronize);
    CUBEX_FUNCTION(cuEventElapsedTime);
    CUBEX_FUNCTION(cuGraphInstantiateWithFlags);
    CUBEX_FUNCTION(cuGraphLaunch);
    CUBEX_FUNCTION(cuGraphDestroy);
    CUBEX_FUNCTION(cuGraphExecDestroy);
    CUBEX_FUNCTION(cuGraphRetainUserObject);
    CUBEX_FUNCTION(cuUserObjectCreate);
    CUBEX_FUNCTION(cuUserObjectRelease);
    CUBEX_FUNCTION(cuMemAlloc);
    CUBEX_FUNCTION(cuMemFree);
    CUBEX_FUNCTION(cuMemHostAlloc);
    CUBEX_FUNCTION(cuMemFreeHost);
    CUBEX_FUNCTION(cuMemPoolCreate);
    CUBEX_FUNCTION(cuMemPoolDestroy);
    CUBEX_FUNCTION(cuMemPoolGetAttribute);
    CUBEX_FUNCTION(cuMemPoolSetAttribute);
    CUBEX_FUNCTION(cuMemPoolTrimTo);
    CUBEX_FUNCTION(cuMemAllocFromPoolAsync);
    CUBEX_FUNCTION(cuMemFreeAsync);
    CUBEX_FUNCTION(cuPointerGetAttributes);
    CUBEX_FUNCTION(cuMemcpyAsync);
    CUBEX_FUNCTION(cuMemsetD32Async);
    CUBEX_FUNCTION(cuModuleLoadData);
    CUBEX_FUNCTION(cuModuleUnload);
    CUBEX_FUNCTION(cuModuleGetFunction);
    CUBEX_FUNCTION(cuFuncGetAttribute);
    CUBEX_FUNCTION(cuFuncSetAttribute);
    CUBEX_FUNCTION(cuLaunchKernel);
    CUBEX_FUNCTION(cuLaunchKernelEx);
    CUBEX_FUNCTION(cuTensorMapEncodeTiled);

    // One version by name, since the plain name takes other parameters in each toolkit.
    using CaptureInfo = CUresult(CUstream, CUstreamCaptureStatus*, cuuint64_t*, CUgraph*, const CUgraphNode**,
                                 std::size_t*);
    CaptureInfo* get_capture_info = reinterpret_cast<CaptureInfo*>(require("cuStreamGetCaptureInfo_v2"));

private:
    [[nodiscard]] void* require(const char* name) const;
};

#undef CUBEX_FUNCTION
#undef CUBEX_QUOTE

}  // namespace cubex::detail::cuda
