// A locked addition takes twenty cycles, and many more where threads contend. Nothing can tell when it happens, if the
// kernel only adds to that buffer and never waits.
#include <set>

#include "ir/builder.hpp"
#include "targets/cpu/passes.hpp"

namespace cubex::detail::gen::cpu {
namespace {

// The parameter that an access goes to, if any.
std::optional<u32> family_of(const Inst& inst, const Kernel& kernel) {
    if (inst.args.empty() || inst.args[0]->op != Op::address) return {};
    const Inst& root = *inst.args[0]->args[0];
    if (root.op != Op::buffer || Slot::of(root).source != Source::address) return {};
    return kernel.family_of(root);
}

class Deferrer : public Rewriter {
public:
    Deferrer(const Function& old, const Kernel& kernel) : kernel_(kernel) {
        const std::vector<u32> uses = count_uses(old);
        walk(old.body, [&](const Inst& inst) {
            const std::optional<u32> family = family_of(inst, kernel);
            may_wait_ |= inst.op == Op::fence;
            if (!family || (inst.op == Op::atomic_add && uses[inst.id] == 0)) return;
            seen_.insert(*family);
            may_wait_ |= is_atomic(inst.op) && uses[inst.id] != 0;
        });
    }

private:
    Value rewrite(const Inst& old) override {
        const std::optional<u32> family = old.op == Op::atomic_add ? family_of(old, kernel_) : std::nullopt;
        if (!family || may_wait_ || seen_.contains(*family)) return copy(old);
        return emit(old.op, old.type, args_of(old), first_deferred + *family);
    }

    const Kernel& kernel_;
    std::set<u32> seen_;  // by anything else
    bool may_wait_ = false;
};

}  // namespace

Function defer_sums(const Function& function, const Kernel& kernel) { return Deferrer(function, kernel).run(function); }

}  // namespace cubex::detail::gen::cpu
