#include "mock_driver.hpp"

#include <cuda.h>

#include <cstdio>
#include <cstdlib>

namespace {

int gpu_architecture = 0;
int driver_version = 0;

template <class T> CUresult give(T* answer, T value) {
    *answer = value;
    return CUDA_SUCCESS;
}

}  // namespace

void mock_gpu(int architecture, int version) {
    gpu_architecture = architecture;
    driver_version = version;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuDriverGetVersion(int* version) { return give(version, driver_version); }
CUresult cuDeviceGetCount(int* count) { return give(count, 1); }
CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice /*device*/) { return give(bytes, std::size_t{1} << 30); }
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute /*which*/, CUfunction /*kernel*/) {
    return give(value, 1024);
}

CUresult cuDeviceGetName(char* name, int room, CUdevice /*device*/) {
    std::snprintf(name, static_cast<std::size_t>(room), "Mock");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice /*device*/) {
    switch (which) {
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return give(value, gpu_architecture / 10);
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return give(value, gpu_architecture % 10);
        case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return give(value, 32);
        case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: return give(value, 0);
        default: return give(value, 1024);
    }
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t /*bytes*/) { return give(address, CUdeviceptr{4096}); }
CUresult cuMemHostAlloc(void** host, std::size_t bytes, unsigned /*flags*/) { return give(host, std::malloc(bytes)); }

CUresult cuMemFreeHost(void* host) {
    std::free(host);
    return CUDA_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// The rest succeed. cuda.h renames a function to its current version, so a name is expanded before it is quoted.
#define QUOTE(name) #name
#define SUCCEEDS(name)                           \
    CUresult mock_##name() __asm__(QUOTE(name)); \
    CUresult mock_##name() { return CUDA_SUCCESS; }

SUCCEEDS(cuCtxGetCurrent)
SUCCEEDS(cuCtxPopCurrent)
SUCCEEDS(cuCtxPushCurrent)
SUCCEEDS(cuDeviceGet)
SUCCEEDS(cuDevicePrimaryCtxRelease)
SUCCEEDS(cuDevicePrimaryCtxRetain)
SUCCEEDS(cuEventCreate)
SUCCEEDS(cuEventDestroy)
SUCCEEDS(cuEventElapsedTime)
SUCCEEDS(cuEventQuery)
SUCCEEDS(cuEventRecord)
SUCCEEDS(cuEventSynchronize)
SUCCEEDS(cuFuncSetAttribute)
SUCCEEDS(cuGetErrorName)
SUCCEEDS(cuGetErrorString)
SUCCEEDS(cuGraphDestroy)
SUCCEEDS(cuGraphExecDestroy)
SUCCEEDS(cuGraphInstantiateWithFlags)
SUCCEEDS(cuGraphLaunch)
SUCCEEDS(cuGraphRetainUserObject)
SUCCEEDS(cuInit)
SUCCEEDS(cuLaunchKernel)
SUCCEEDS(cuLaunchKernelEx)
SUCCEEDS(cuMemAllocFromPoolAsync)
SUCCEEDS(cuMemFree)
SUCCEEDS(cuMemFreeAsync)
SUCCEEDS(cuMemPoolCreate)
SUCCEEDS(cuMemPoolDestroy)
SUCCEEDS(cuMemPoolGetAttribute)
SUCCEEDS(cuMemPoolSetAttribute)
SUCCEEDS(cuMemPoolTrimTo)
SUCCEEDS(cuMemcpyAsync)
SUCCEEDS(cuMemsetD32Async)
SUCCEEDS(cuModuleGetFunction)
SUCCEEDS(cuModuleLoadData)
SUCCEEDS(cuModuleUnload)
SUCCEEDS(cuPointerGetAttributes)
SUCCEEDS(cuStreamBeginCapture)
SUCCEEDS(cuStreamCreate)
SUCCEEDS(cuStreamDestroy)
SUCCEEDS(cuStreamEndCapture)
SUCCEEDS(cuStreamGetCaptureInfo_v2)
SUCCEEDS(cuStreamGetCtx)
SUCCEEDS(cuStreamSynchronize)
SUCCEEDS(cuStreamWaitEvent)
SUCCEEDS(cuTensorMapEncodeTiled)
SUCCEEDS(cuThreadExchangeStreamCaptureMode)
SUCCEEDS(cuUserObjectCreate)
SUCCEEDS(cuUserObjectRelease)
