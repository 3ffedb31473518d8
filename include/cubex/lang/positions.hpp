// Where a unit is.
#pragma once
#include <cubex/lang/detail/expr.hpp>

namespace cubex::lang {

#define CUBEX_POSITION(name, op, axis) inline constexpr detail::front::Make<detail::Op::op, usize, axis> name{};
#define CUBEX_POSITIONS(name)                    \
    CUBEX_POSITION(name, name, detail::all_axes) \
    CUBEX_POSITION(name##_x, name, 0)            \
    CUBEX_POSITION(name##_y, name, 1)            \
    CUBEX_POSITION(name##_z, name, 2)

// Without an axis, a position counts with x fastest, and a size is the product of the three.
CUBEX_POSITIONS(unit_pos)
CUBEX_POSITIONS(cube_pos)
CUBEX_POSITIONS(cube_dim)
CUBEX_POSITIONS(cube_count)
CUBEX_POSITIONS(absolute_pos)

CUBEX_POSITION(plane_dim, plane_dim, 0)
CUBEX_POSITION(plane_pos, plane_pos, 0)
CUBEX_POSITION(plane_count, plane_count, 0)
CUBEX_POSITION(unit_pos_plane, unit_pos_plane, 0)
CUBEX_POSITION(cluster_dim, cluster_dim, 0)
CUBEX_POSITION(cube_pos_cluster, cube_pos_cluster, 0)
CUBEX_POSITION(device_cores, device_cores, 0)
CUBEX_POSITION(device_shared_bytes, device_shared_bytes, 0)  // the most for one cube; known only on the host

#undef CUBEX_POSITIONS
#undef CUBEX_POSITION

}  // namespace cubex::lang
