// Asking which kernels a call took.
#pragma once
#include <cubex/runtime/geometry.hpp>
#include <string>
#include <vector>

namespace cubex {

/// Which tensor core instructions a kernel uses.
enum class TensorCores : u8 {
    none,       ///< no tensor core instructions
    fragments,  ///< `multiply_add`: mma.sync on CUDA, cooperative matrices on Vulkan, plain arithmetic on the CPU
    wgmma,      ///< Hopper's `multiply_add_async`
};

/// One kernel launch that was queued or recorded, as `launches_of` reports it.
struct LaunchRecord {
    /// The variant's name, such as "gelu_0", as in messages, profilers and the generator's report.
    std::string variant;
    std::string target;    ///< what its code was compiled for, such as "sm_90a", "vulkan", "avx2" or "sim"
    CubeCount cube_count;  ///< the cubes in its grid
    CubeDim cube_dim;      ///< the units in each cube
    TensorCores tensor_cores = TensorCores::none;  ///< the tensor core instructions that it uses
};

namespace detail {
std::vector<LaunchRecord> launches_of_call(const void* body, void (*call)(const void*));
}

/// Calls `body()`, and gives the kernels that it launched from this thread, in order. Autotuning's trials and the
/// kernels of a replayed graph are not among them.
template <class Body> [[nodiscard]] std::vector<LaunchRecord> launches_of(Body&& body) {
    const auto call = [&] { body(); };
    return detail::launches_of_call(&call, [](const void* erased) { (*static_cast<decltype(&call)>(erased))(); });
}

}  // namespace cubex
