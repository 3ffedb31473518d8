// Asking which kernels a call took.
#pragma once
#include <cubex/runtime/geometry.hpp>
#include <string>
#include <vector>

namespace cubex {

/// How a kernel multiplies matrices.
enum class TensorCores : u8 {
    none,
    fragments,  ///< `multiply_add`: mma.sync on CUDA, cooperative matrices on Vulkan, plain arithmetic on the CPU
    wgmma,      ///< Hopper's `multiply_add_async`
};

/// One kernel that was queued or recorded.
struct LaunchRecord {
    std::string variant;  ///< such as "gelu_0", as in messages, profilers and the generator's report
    std::string target;   ///< of the code that runs, such as "sm_90a", "vulkan", "avx2" or "sim"
    CubeCount cube_count;
    CubeDim cube_dim;
    TensorCores tensor_cores = TensorCores::none;
};

namespace detail {
std::vector<LaunchRecord> launches_of_call(const void* body, void (*call)(const void*));
}

/// Calls `body()`, and gives the kernels that it launched from this thread, in order. Tuning's trials and the kernels
/// of a replayed graph are not among them.
template <class Body> [[nodiscard]] std::vector<LaunchRecord> launches_of(Body&& body) {
    const auto call = [&] { body(); };
    return detail::launches_of_call(&call, [](const void* erased) { (*static_cast<decltype(&call)>(erased))(); });
}

}  // namespace cubex
