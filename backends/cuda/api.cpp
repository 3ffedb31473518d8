#include "cuda/api.hpp"

#include "common/errors.hpp"
#include "common/platform/libraries.hpp"
#include "cuda/architecture.hpp"

namespace cubex::detail::cuda {
namespace {

constexpr platform::LibraryNames driver_names{"libcuda.so.1", "nvcuda.dll", "libcuda.dylib"};

void* open_driver() {
    void* library = platform::open_library(driver_names);
    if (library == nullptr)
        fail(ErrorCode::no_device, {"no NVIDIA driver was found (", platform::library_error(driver_names), ")"});
    return library;
}

}  // namespace

Api::Api() : library_(open_driver()) {}

void* Api::require(const char* name) const {
    void* function = platform::find_symbol(library_, name);
    if (function != nullptr) return function;
    int version = 0;
    if (void* ask = platform::find_symbol(library_, "cuDriverGetVersion"))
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
        return concat("CUDA error ", static_cast<int>(result));
    }
    return concat(name, " (", meaning, ")");
}

}  // namespace cubex::detail::cuda
