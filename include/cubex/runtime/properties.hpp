// What a device is, and what it holds.
#pragma once
#include <cubex/runtime/geometry.hpp>
#include <string>

namespace cubex {

/// The back end through which a device runs kernels.
enum class Backend : u8 {
    cuda,    ///< an NVIDIA GPU, through the CUDA driver
    vulkan,  ///< a Vulkan device, which runs SPIR-V
    cpu,     ///< the host's CPU cores
    sim      ///< the simulator, which checks kernels as it interprets them
};

/// What a kernel may need and a device may lack. A launch passes over a variant that needs what is missing.
struct DeviceFeatures {
    bool f64 = false;               ///< double precision
    bool storage_8_bit = false;     ///< 8-bit elements in buffers and shared memory; always true
    bool storage_16_bit = false;    ///< 16-bit elements in buffers and shared memory; always true
    bool shared_memory = false;     ///< shared memory; always true
    bool planes = false;            ///< plane (warp, subgroup) operations
    bool atomics_64_bit = false;    ///< 64-bit atomics, in buffers and in shared memory
    bool fragments_f16 = false;     ///< products of f16 fragments, as on tensor cores
    bool fragments_bf16 = false;    ///< products of bf16 fragments, as on tensor cores
    bool fragments_i8 = false;      ///< products of i8 fragments, as on tensor cores
    bool fragments_tf32 = false;    ///< products of tf32 fragments, as on tensor cores
    bool fragments_fp8 = false;     ///< products of fp8 fragments, as on tensor cores
    bool fragments_f64 = false;     ///< products of f64 fragments, as on tensor cores
    bool clusters = false;          ///< clusters of cubes (thread block clusters)
    bool grid_barrier = false;      ///< `sync_grid`, a barrier across the whole grid
    bool hopper = false;            ///< Hopper's own instructions: TMA and wgmma
    bool divergent_planes = false;  ///< plane operations where only some units of a plane are active
    bool special_floats = false;    ///< f32 keeps signed zeros, infinities and NaN, as any kernel with floats needs

    /// Whether all the features are the same.
    friend bool operator==(const DeviceFeatures&, const DeviceFeatures&) = default;
};

/// A device's size, limits and features, from `Device::properties`.
struct DeviceProperties {
    u32 cores = 0;                 ///< a GPU's SMs, estimated if the driver does not say; or the CPU's threads
    u32 plane_size = 0;            ///< units in a plane (warp size), unless a kernel asks for another size
    u32 max_cube_units = 0;        ///< the most units in a cube, over all three axes
    CubeDim max_cube_dim;          ///< the most units along each axis of a cube
    CubeCount max_cube_count;      ///< the most cubes along each axis of one dispatch; a larger launch is split
    u32 shared_bytes = 0;          ///< the most shared memory for one cube
    u64 memory_bytes = 0;          ///< the size of the device's memory
    u64 max_allocation_bytes = 0;  ///< the size of the largest buffer
    std::string architecture;      ///< the instruction set, such as "sm_90", "spirv1.6" or "avx2"
    bool is_gpu = false;           ///< whether it is a GPU
    std::string driver{};          ///< the driver's name and version
    DeviceFeatures features{};     ///< the optional features that it has

    /// Whether all the properties are the same.
    friend bool operator==(const DeviceProperties&, const DeviceProperties&) = default;
};

/// The use of a device's memory pool, from `Device::memory`. Pinned and adopted memory is not counted.
struct MemoryStatistics {
    u64 used_bytes = 0;       ///< asked for by the buffers and the scratch memory that are alive
    u64 peak_used_bytes = 0;  ///< the greatest `used_bytes` since the device was opened
    u64 held_bytes = 0;       ///< in allocations that are in use, kept for reuse, or waiting for their work to end
    u64 reserved_bytes = 0;   ///< taken from the driver, which deals in larger pieces
    u64 limit_bytes = 0;      ///< the cap on `held_bytes`, which `Device::set_memory_limit` sets
};

}  // namespace cubex
