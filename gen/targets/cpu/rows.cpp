#include "targets/cpu/rows.hpp"

#include "targets/cpu/passes.hpp"

namespace cubex::detail::gen::cpu {
namespace {

// Longer rows save little, and more of them touch an edge.
constexpr u32 row_units = 64;

bool knows_its_cube(const Inst& inst) {
    if (inst.op == Op::absolute_pos) return inst.number == all_axes;
    return (is_position(inst.op) && inst.op != Op::device_cores) || is_meeting(inst) || is_of_matrices(inst.op) ||
           is_among(inst.op, Op::shared, Op::print_, Op::fail);
}

}  // namespace

std::optional<Kernel> in_rows(const Kernel& kernel) {
    const u32 width = kernel.cube[0];
    // A tall cube is chosen for a short x.
    const bool is_block = width != kernel.units() && width >= std::max(8U, kernel.cube[1]);
    if (kernel.geometry != Geometry::units || !is_block || contains(kernel.device.body, knows_its_cube)) return {};
    std::optional<Kernel> flat(std::in_place, kernel);
    flat->cube = {std::max(width, row_units), 1, 1};
    return flat;
}

}  // namespace cubex::detail::gen::cpu
