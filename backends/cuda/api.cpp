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
    if (function == nullptr) fail(ErrorCode::no_device, {"the NVIDIA driver is too old: it lacks ", name});
    return function;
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
