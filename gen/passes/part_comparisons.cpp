// Under a branch on `a < b`, NVIDIA's Vulkan driver 580 takes `u32(a) < u32(b)` to hold too, and so may drop a bounds
// check. It does that only where it can see that the operands are the same.
#include <set>

#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

bool orders_integers(const Inst& inst) {
    return (inst.op == Op::lt || inst.op == Op::le) && is_int(inst.args[0]->type.elem);
}

Value uncast(Value value) {
    while ((value->op == Op::cast || value->op == Op::bit_cast) && is_int(value->args[0]->type.elem))
        value = value->args[0];
    return value;
}

class ComparisonParter : public Rewriter {
public:
    explicit ComparisonParter(const Function& old) {
        walk(old.body, [&](const Inst& inst) {
            if (!orders_integers(inst) || is_signed(inst.args[0]->type.elem)) return;
            for (const Value side : inst.args) {
                if (!side->is_constant()) unsigned_.insert(uncast(side));
            }
        });
    }

private:
    Value rewrite(const Inst& old) override {
        if (!orders_integers(old) || !is_signed(old.args[0]->type.elem)) return copy(old);
        if (!unsigned_.contains(uncast(old.args[0])) && !unsigned_.contains(uncast(old.args[1]))) return copy(old);
        // No unsigned comparison asks what a sign test does.
        if (old.op == Op::le && old.args[0]->is(0)) return copy(old);
        Values args = args_of(old);
        Value& bound = args[args[0]->is_constant() ? 0 : 1];
        bound = apply(Op::add, {cast(argument(Elem::u32, {Source::zero, 4}), bound->type.elem), bound});
        return copy_as(old, old.type, args);
    }

    std::set<Value> unsigned_;  // operands of unsigned comparisons
};

}  // namespace

Function part_comparisons(const Function& function) { return ComparisonParter(function).run(function); }

}  // namespace cubex::detail::gen
