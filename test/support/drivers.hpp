// The drivers' own functions, for tests and peers that call them as an application would.
#pragma once
#include "../../backends/common/platform/libraries.hpp"

namespace test {

// Each is null if there is no such driver.
inline void* symbol_in(const cubex::detail::platform::LibraryNames& names, const char* name) {
    void* const library = cubex::detail::platform::open_library(names);
    return library != nullptr ? cubex::detail::platform::find_symbol(library, name) : nullptr;
}

inline void* cuda_symbol(const char* name) { return symbol_in({"libcuda.so.1", "nvcuda.dll", "libcuda.dylib"}, name); }

inline void* vulkan_symbol(const char* name) {
    return symbol_in({"libvulkan.so.1", "vulkan-1.dll", "libvulkan.1.dylib"}, name);
}

}  // namespace test
