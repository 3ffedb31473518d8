// The sizes that generated code assumes. The runtime offers no others, whatever a device could do.
#pragma once
#include <cubex/ir/elements.hpp>

namespace cubex::detail {

inline constexpr u32 max_cube_units = 1024;
inline constexpr u32 min_plane_dim = 4;
inline constexpr u32 max_plane_dim = 128;
inline constexpr u32 max_cluster_cubes = 8;

// The CPU's, unless a kernel asks for another size of plane.
inline constexpr u32 cpu_plane_dim = 32;
inline constexpr u32 cpu_shared_bytes = 256 << 10;

}  // namespace cubex::detail
