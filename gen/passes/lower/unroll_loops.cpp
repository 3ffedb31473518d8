#include "ir/builder.hpp"
#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "passes/lower/remove_jumps.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

// Much of what is written out is then folded away.
constexpr std::size_t max_unfolded = 4 * max_instructions;

class Unroller : public Rewriter {
    Value rewrite(const Inst& old) override {
        if (old.op != Op::unroll || !get(old.args[0])->is_constant()) return copy(old);
        const u64 count = get(old.args[0])->number;
        for (u64 turn = 0; turn < count; ++turn) {
            if (count > max_unfolded || function.pool.size() > max_unfolded) {
                throw UserError(concat("unrolling this gives more than ", max_instructions, " instructions: use for_"),
                                old.source);
            }
            set(old, constant(old.type, turn));
            rewrite_block(old.regions[0]);
        }
        return nullptr;
    }
};

}  // namespace

Function unroll_loops(const Function& function) {
    return Unroller().run(
        remove_jumps(function, [](const Inst* target) { return target != nullptr && target->op == Op::unroll; }));
}

}  // namespace cubex::detail::gen
