// The passes that turn what one unit does into what one thread does for a whole cube, in this order.
#pragma once
#include "passes/passes.hpp"

namespace cubex::detail::gen::cpu {

// The number of a warp_reduce that gives the greatest unsigned value in the whole cube.
inline constexpr u64 over_cube = static_cast<u64>(Op::max);

// The number of a for_ that takes a vector's lanes in each turn.
inline constexpr u64 by_vectors = 3;
// That of an atomic_add that may happen later is this plus its buffer's family. A vector_store that adds has the same.
inline constexpr u64 first_deferred = 2;
inline constexpr u64 adds_at_once = 1;

// Needs lowered copies. Leaves local arrays and loops.
Function lower_fragments(const Function& function, const Kernel& kernel, u32& shared_bytes);

// Needs lowered positions. Gives each block a second form, for a cube in which every unit passes its bounds checks and
// no index is clamped or wrapped. Likewise it parts a loop into the turns that every unit takes, and the rest.
// Unless it `may_guess`, it only drops the checks that it can prove.
Function speculate(const Function& function, const Kernel& kernel, const Target& target, bool may_guess);

// Leaves every barrier and plane operation where the whole cube reaches it, as sync_cube, warp_reduce(x, is_active) or
// warp_shuffle(x, k, is_active). The number of those two is the Op that they stand for, or over_cube.
Function predicate(const Function& function, const Kernel& kernel, const Target& target);

// Leaves a sequential program for one cube. What differs between units stands in loops over them, and what outlives
// such a loop lies in a local array at the top of the function.
Function serialise_units(const Function& function, const Kernel& kernel, const Target& target);

// A loop over units whose one branch is for a few of them, as for the first or those under a bound, takes only those.
Function narrow_loops(const Function& function);

// Makes each innermost loop of independent turns one over vectors, where that is quicker, and says so in `report`.
Function vectorise(const Function& function, const Kernel& kernel, std::vector<std::string>& report);

// Gives a short scalar loop a second form, for when an index that counts its turns passes every bounds check.
Function hoist_checks(const Function& function);

// Marks the atomic sums that a thread may gather, and add to their buffers once it has run its cubes.
Function defer_sums(const Function& function, const Kernel& kernel);

// A loop that has a constant count, with those within it, and needs no other unit. A unit keeps it to itself, and so
// keeps its values in registers.
inline constexpr u64 longest_short_loop = 128;
bool is_short_loop(const Inst& inst);

// Of a select on an index, the arm that is taken away from the edges: it is no constant, and the other is made from it.
inline std::size_t usual_operand(const Inst& select) {
    const auto age = [&](std::size_t arm) {
        const Value value = select.args[arm];
        return std::pair(value->is_constant() || value->op == Op::argument, value->id);
    };
    return age(1) <= age(2) ? 1 : 2;
}

// The units of a cube would not share a quotient by it.
inline bool is_small_divisor(Value divisor) { return divisor->is_constant() && divisor->number < 256; }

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
