#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "ir/tiles.hpp"
#include "ir/tree.hpp"
#include "passes/matrices/passes.hpp"

namespace cubex::detail::gen {
namespace {

// Null if the target has it.
const char* lack_of(FragmentShape shape, const Target& target) {
    if (target.is(before_sm_80)) return "fragments need sm_80 or later";
    if (target.is(on_cuda) && is_fp8(shape.elem) && !target.is(from_sm_89)) return "fp8 needs sm_89 or later";
    if (!target.is(on_vulkan)) return nullptr;
    if (target.is(without_matrices)) return "cubex was built with SPIRV-Tools older than 2025.2";
    const bool is_tf32 = shape.role != Role::accumulator && shape.elem == Elem::f32;
    return is_tf32 || is_fp8(shape.elem) ? "Vulkan has only operands of f16, bf16 and i8" : nullptr;
}

}  // namespace

void require_matrix_units(const Function& function, const Target& target) {
    walk(function.body, [&](const Inst& inst) {
        const char* lack = inst.op == Op::fragment ? lack_of(shape_of(&inst), target) : nullptr;
        if (lack != nullptr)
            throw Unsupported(concat("it has a ", spell(shape_of(&inst)), ", and ", lack), inst.source);
        if (is_hopper(inst.op) && !target.is(on_sm_90a)) {
            throw Unsupported(concat("it has ",
                                     inst.op == Op::init_barrier ? "phase_barriers" : info(inst.op).name,
                                     ", which only sm_90a has"),
                              inst.source);
        }
    });
}

}  // namespace cubex::detail::gen
