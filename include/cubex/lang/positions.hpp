// Where a unit is.
#pragma once
#include <cubex/lang/detail/expr.hpp>

namespace cubex::lang {

#define CUBEX_POSITION(name, op, axis) inline constexpr detail::front::Make<detail::Op::op, usize, axis> name{};

/// This unit's index within its cube, counting with x fastest.
CUBEX_POSITION(unit_pos, unit_pos, detail::all_axes)
/// This unit's position within its cube along x (`threadIdx.x`).
CUBEX_POSITION(unit_pos_x, unit_pos, 0)
/// This unit's position within its cube along y (`threadIdx.y`).
CUBEX_POSITION(unit_pos_y, unit_pos, 1)
/// This unit's position within its cube along z (`threadIdx.z`).
CUBEX_POSITION(unit_pos_z, unit_pos, 2)

/// This cube's index within the grid, counting with x fastest.
CUBEX_POSITION(cube_pos, cube_pos, detail::all_axes)
/// This cube's position within the grid along x (`blockIdx.x`).
CUBEX_POSITION(cube_pos_x, cube_pos, 0)
/// This cube's position within the grid along y (`blockIdx.y`).
CUBEX_POSITION(cube_pos_y, cube_pos, 1)
/// This cube's position within the grid along z (`blockIdx.z`).
CUBEX_POSITION(cube_pos_z, cube_pos, 2)

/// The number of units in a cube.
CUBEX_POSITION(cube_dim, cube_dim, detail::all_axes)
/// The number of units in a cube along x (`blockDim.x`).
CUBEX_POSITION(cube_dim_x, cube_dim, 0)
/// The number of units in a cube along y (`blockDim.y`).
CUBEX_POSITION(cube_dim_y, cube_dim, 1)
/// The number of units in a cube along z (`blockDim.z`).
CUBEX_POSITION(cube_dim_z, cube_dim, 2)

/// The number of cubes in the grid.
CUBEX_POSITION(cube_count, cube_count, detail::all_axes)
/// The number of cubes in the grid along x (`gridDim.x`).
CUBEX_POSITION(cube_count_x, cube_count, 0)
/// The number of cubes in the grid along y (`gridDim.y`).
CUBEX_POSITION(cube_count_y, cube_count, 1)
/// The number of cubes in the grid along z (`gridDim.z`).
CUBEX_POSITION(cube_count_z, cube_count, 2)

/// This unit's index within the whole grid, counting with x fastest (the global thread index).
CUBEX_POSITION(absolute_pos, absolute_pos, detail::all_axes)
/// This unit's position within the whole grid along x.
CUBEX_POSITION(absolute_pos_x, absolute_pos, 0)
/// This unit's position within the whole grid along y.
CUBEX_POSITION(absolute_pos_y, absolute_pos, 1)
/// This unit's position within the whole grid along z.
CUBEX_POSITION(absolute_pos_z, absolute_pos, 2)

/// The number of units in a plane (the warp or subgroup size).
CUBEX_POSITION(plane_dim, plane_dim, 0)
/// This plane's index within its cube (the warp index).
CUBEX_POSITION(plane_pos, plane_pos, 0)
/// The number of planes in a cube.
CUBEX_POSITION(plane_count, plane_count, 0)
/// This unit's index within its plane (the lane index of a warp).
CUBEX_POSITION(unit_pos_plane, unit_pos_plane, 0)
/// The number of cubes in a cluster, and 1 in a kernel with no `cluster`.
CUBEX_POSITION(cluster_dim, cluster_dim, 0)
/// This cube's index within its cluster, and 0 in a kernel with no `cluster`.
CUBEX_POSITION(cube_pos_cluster, cube_pos_cluster, 0)
/// The number of SMs of a GPU, or of threads of the CPU, by which to size a grid.
CUBEX_POSITION(device_cores, device_cores, 0)
/// The most shared memory that one cube can have, in bytes. It is known only on the host, as in `steps`.
CUBEX_POSITION(device_shared_bytes, device_shared_bytes, 0)

#undef CUBEX_POSITION

}  // namespace cubex::lang
