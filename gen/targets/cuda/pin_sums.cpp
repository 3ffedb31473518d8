// To save a register, NVRTC moves a cheap sum back into the loop that it was hoisted from. It cannot see through an
// asm.
#include "ir/builder.hpp"
#include "targets/cuda/passes.hpp"

namespace cubex::detail::gen::cuda {
namespace {

class SumPinner : public Rewriter {
public:
    explicit SumPinner(const Function& old) : depths_(old.pool.size()), is_used_deeper_(old.pool.size()) {
        survey(old.body, 0);
    }

private:
    void survey(const Block& old, u32 depth) {
        for (const Inst* inst : old) {
            depths_[inst->id] = depth;
            for (const Value arg : inst->args) {
                if (depths_[arg->id] < depth) is_used_deeper_[arg->id] = true;
            }
            for (const Block& region : inst->regions) survey(region, depth + (is_loop(inst->op) ? 1 : 0));
        }
    }

    Value rewrite(const Inst& old) override {
        const Value made = copy(old);
        if (!is_free_sum(old) || !is_used_deeper_[old.id] || old.args[0]->is_constant()) return made;
        const Value place = variable(made);
        emit(Op::assembly, {}, {place}, Assembly{1, true, false}.pack(), "");
        return load(place);
    }

    std::vector<u32> depths_;  // of loops, by id
    std::vector<bool> is_used_deeper_;
};

}  // namespace

Function pin_sums(const Function& function) { return SumPinner(function).run(function); }

}  // namespace cubex::detail::gen::cuda
