// What a device is, and what it holds.
#pragma once
#include <cubex/runtime/geometry.hpp>
#include <string>

namespace cubex {

enum class Backend : u8 { cuda, vulkan, cpu, sim };

/// What a kernel may need and a device may lack. A launch passes over a variant that needs what is missing.
struct DeviceFeatures {
    bool f64 = false;
    bool storage_8_bit = false;  ///< in buffers and in shared memory, as the next
    bool storage_16_bit = false;
    bool shared_memory = false;
    bool planes = false;
    bool atomics_64_bit = false;
    bool fragments_f16 = false;  ///< products of fragments of this type, as the next four
    bool fragments_bf16 = false;
    bool fragments_i8 = false;
    bool fragments_tf32 = false;
    bool fragments_fp8 = false;
    bool fragments_f64 = false;
    bool clusters = false;
    bool grid_barrier = false;      ///< `sync_grid`
    bool hopper = false;            ///< Hopper's own instructions: TMA and wgmma
    bool divergent_planes = false;  ///< plane operations where only some units of a plane are active
    bool special_floats =
        false;  ///< f32 that keeps its signed zeros, infinities and NaN, as any kernel with floats needs

    friend bool operator==(const DeviceFeatures&, const DeviceFeatures&) = default;
};

struct DeviceProperties {
    u32 cores = 0;           ///< multiprocessors; an estimate where the driver does not say
    u32 plane_size = 0;      ///< units in a plane, unless a kernel asks for another size
    u32 max_cube_units = 0;  ///< units in a cube, over all three axes
    CubeDim max_cube_dim;
    CubeCount max_cube_count;  ///< of one dispatch; a larger launch is split
    u32 shared_bytes = 0;      ///< shared memory for one cube
    u64 memory_bytes = 0;
    u64 max_allocation_bytes = 0;
    std::string architecture;  ///< such as "sm_90", "spirv1.6" or "avx2"
    bool is_gpu = false;
    std::string driver{};  ///< its name and version
    DeviceFeatures features{};

    friend bool operator==(const DeviceProperties&, const DeviceProperties&) = default;
};

/// Of a device's pool. Pinned and adopted memory is not counted.
struct MemoryStatistics {
    u64 used_bytes = 0;       ///< asked for by the buffers and the scratch memory that are alive
    u64 peak_used_bytes = 0;  ///< since the device was opened
    u64 held_bytes = 0;       ///< in blocks that are used, kept for reuse, or waiting for their work to end
    u64 reserved_bytes = 0;   ///< taken from the driver, which deals in larger pieces
    u64 limit_bytes = 0;      ///< on `held_bytes`
};

}  // namespace cubex
