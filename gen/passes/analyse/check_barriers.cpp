#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "passes/analyse/uniformity.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

void check_whole_plane(const Inst& inst, const Uniformity& uniformity) {
    const char* name = info(inst.op).name;
    if (const Uniformity::Flow flow = uniformity.flow_at(inst); flow.varies == Varies::by_unit) {
        throw UserError(concat("not every unit of a plane is known to reach a ",
                               name,
                               ", because units may part at the statement below. Branch on plane_pos, or on "
                               "plane_broadcast_first(condition)"),
                        flow.cause->source);
    }
    for (const Value arg : inst.args) {
        if (arg->op == Op::fragment || uniformity.of(arg) != Varies::by_unit) continue;
        throw UserError(concat("the units of a plane are not known to agree on the operands of this ",
                               name,
                               ": work them out from plane_pos, or with plane_broadcast_first"),
                        inst.source);
    }
}

}  // namespace

void check_barriers(const Function& function, const Kernel& kernel, const Target& target) {
    const Uniformity uniformity(function, kernel, target);
    walk(function.body, [&](const Inst& inst) {
        if (is_among(inst.op, OpGroup::fragment, OpGroup::warpgroup) && info(inst.op).effect == Effect::writes)
            check_whole_plane(inst, uniformity);
        const Uniformity::Flow flow = uniformity.flow_at(inst);
        if (inst.op != Op::sync_cube || flow.varies == Varies::by_cube) return;
        const Tree* cause = flow.cause->source;
        const char* advice =
            cause->op == Op::over
                ? "The surplus units of `over` are inactive: use over_cubes"
                : "Move the barrier out of it; or if the whole cube does agree, say so with assume_uniform(condition)";
        throw UserError(
            concat("not every unit of the cube is known to reach a sync_cube (cube_sum and its kin hold one), "
                   "because units may part at the statement below. ",
                   advice),
            cause);
    });
}

}  // namespace cubex::detail::gen
