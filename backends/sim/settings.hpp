// What the environment says about a simulation.
#pragma once
#include <cubex/ir/elements.hpp>

namespace cubex::detail::sim {

inline constexpr u32 widest_plane = 64;

struct Settings {
    u32 plane = 32;
    u64 seed = 0;               // 0 runs everything in order
    u64 steps = 1'000'000'000;  // operations of all the units of one cube
    u32 target = 0;             // the ExportFlag of the target whose variants alone it takes, if any

    // Throws Error for a variable that is set to something unusable.
    static Settings from_environment();
};

}  // namespace cubex::detail::sim
