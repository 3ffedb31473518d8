// The passes that turn what one unit does into what one thread does for a whole cube, in this order.
#pragma once
#include "passes/passes.hpp"

namespace cubex::detail::gen::cpu {

// The number of a warp_reduce that gives the greatest unsigned value in the whole cube.
inline constexpr u64 over_cube = static_cast<u64>(Op::max);

// Needs lowered copies. Leaves local arrays and loops.
Function lower_fragments(const Function& function, const Kernel& kernel, u32& shared_bytes);

// Needs lowered positions. Gives each block a second form, for a cube in which every unit passes its bounds checks and
// no index wraps around. Likewise it parts a loop into the turns that every unit takes, and the rest.
Function speculate(const Function& function, const Kernel& kernel, const Target& target);

// Leaves every barrier and plane operation where the whole cube reaches it, as sync_cube, warp_reduce(x, is_active) or
// warp_shuffle(x, k, is_active). The number of those two is the Op that they stand for, or over_cube.
Function predicate(const Function& function, const Kernel& kernel, const Target& target);

// Leaves a sequential program for one cube. What differs between units stands in loops over them, and what outlives
// such a loop lies in a local array at the top of the function.
Function serialise_units(const Function& function, const Kernel& kernel, const Target& target);

// Where all units of a plane or a cube must have arrived before any goes on.
inline bool is_meeting(const Inst& inst) {
    return info(inst.op).effect == Effect::together || inst.op == Op::sync_cube || inst.op == Op::sync_plane;
}

// Whether a pure instruction may run where it was not going to. Range analysis drops the guards of these.
inline bool is_always_defined(const Inst& inst) {
    const bool partial = is_among(inst.op, OpGroup::partial);
    return info(inst.op).effect == Effect::pure && (!partial || inst.args[1]->is_constant());
}

template <class Test> bool holds_any(const Inst& inst, const Test& test) {
    return test(inst) ||
           (!inst.regions.empty() && (contains(inst.regions.front(), test) || contains(inst.regions.back(), test)));
}

}  // namespace cubex::detail::gen::cpu
