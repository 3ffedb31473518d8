#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "passes/passes.hpp"
#include "passes/uniformity.hpp"

namespace cubex::detail::gen {

void check_barriers(const Function& function, const Kernel& kernel, const Target& target) {
    const Uniformity uniformity(function, kernel, target);
    walk(function.body, [&](const Inst& inst) {
        const Uniformity::Flow flow = uniformity.flow_at(inst);
        if (inst.op != Op::sync_cube || flow.varies == Varies::by_cube) return;
        const Tree* cause = flow.cause->source;
        const char* advice = cause->op == Op::over
                                 ? "The surplus units of `over` are inactive: use over_cubes"
                                 : "If the whole cube does agree, say so with assume_uniform(condition)";
        throw UserError(
            concat("not every unit of the cube is known to reach a sync_cube (cube_sum and its kin hold one), "
                   "because units may part at the statement below. ",
                   advice),
            cause);
    });
}

}  // namespace cubex::detail::gen
