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
    CUBEX_FUNCTION(cuStreamCreate);
    CUBEX_FUNCTION(cuStreamDestroy);
    CUBEX_FUNCTION(cuStreamSynchronize);
    CUBEX_FUNCTION(cuMemAlloc);
    CUBEX_FUNCTION(cuMemFree);
    CUBEX_FUNCTION(cuMemAllocAsync);
    CUBEX_FUNCTION(cuMemFreeAsync);
    CUBEX_FUNCTION(cuMemcpyHtoDAsync);
    CUBEX_FUNCTION(cuMemcpyDtoHAsync);
    CUBEX_FUNCTION(cuMemcpyDtoDAsync);
    CUBEX_FUNCTION(cuMemsetD32Async);
    CUBEX_FUNCTION(cuModuleLoadData);
    CUBEX_FUNCTION(cuModuleUnload);
    CUBEX_FUNCTION(cuModuleGetFunction);
    CUBEX_FUNCTION(cuFuncGetAttribute);
    CUBEX_FUNCTION(cuFuncSetAttribute);
    CUBEX_FUNCTION(cuLaunchKernel);

private:
    [[nodiscard]] void* require(const char* name) const;
};

#undef CUBEX_FUNCTION
#undef CUBEX_QUOTE

}  // namespace cubex::detail::cuda
