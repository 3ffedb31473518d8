// What the passes know of the machine that a kernel is being compiled for.
#pragma once
#include <cubex/ir/contract.hpp>

namespace cubex::detail::gen {

// No member has a default, so a target that leaves one out does not compile.
struct Target {
    u32 plane_dim;  // 0 if only the device knows
    u32 max_shared_bytes;
    u32 widest_access;  // in bytes
    bool has_clusters;
    bool has_grid_barrier;
    bool has_asynchronous_units;  // tensor maps, phase barriers and products by warpgroups
    bool has_unit_axes;           // or else a cube is one row, whose planes may be any of its units
    bool has_own_progress;        // whether the units of a cube go on while one of them spins
    bool serialises_units;        // whether one thread runs a whole cube, in loops over its units
};

}  // namespace cubex::detail::gen
