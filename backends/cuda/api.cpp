#include "cuda/api.hpp"

#include <dlfcn.h>

#include "common/text.hpp"

namespace cubex::detail::cuda {
namespace {

void* open_driver() {
    void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) fail(ErrorCode::no_device, {"no NVIDIA driver was found (", dlerror(), ")"});
    return library;
}

}  // namespace

Api::Api() : library_(open_driver()) {}

void* Api::require(const char* name) const {
    void* function = dlsym(library_, name);
    if (function != nullptr) return function;
    int version = 0;
    if (void* ask = dlsym(library_, "cuDriverGetVersion"))
        reinterpret_cast<decltype(cuDriverGetVersion)>(ask)(&version);
    fail(ErrorCode::no_device,
         {"the NVIDIA driver is too old: it is for CUDA ",
          show_version(static_cast<u32>(version)),
          " and lacks ",
          name,
          ", and this program was built with CUDA ",
          show_version(CUDA_VERSION)});
}

std::string Api::describe(CUresult result) const {
    const char* name = nullptr;
    const char* meaning = nullptr;
    if (cuGetErrorName(result, &name) != CUDA_SUCCESS || cuGetErrorString(result, &meaning) != CUDA_SUCCESS) {
        return text({"CUDA error ", static_cast<int>(result)});
    }
    return text({name, " (", meaning, ")"});
}

}  // namespace cubex::detail::cuda
