// Under a branch on `x < 8`, NVIDIA's Vulkan driver 580 takes `u32(x) < 8` to hold too, and so would drop a bounds
// check. It does that only where it can see that the two constants are equal.
#include <set>

#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

// What an integer comparison holds against a constant, whatever its sign; or null.
Value compared(const Inst& inst) {
    if ((inst.op != Op::lt && inst.op != Op::le) || !is_int(inst.args[0]->type.elem)) return nullptr;
    if (inst.args[0]->is_constant() == inst.args[1]->is_constant()) return nullptr;
    Value value = inst.args[inst.args[0]->is_constant() ? 1 : 0];
    while ((value->op == Op::cast || value->op == Op::bit_cast) && is_int(value->args[0]->type.elem))
        value = value->args[0];
    return value;
}

class BoundHider : public Rewriter {
public:
    explicit BoundHider(const Function& old) {
        walk(old.body, [&](const Inst& inst) {
            if (compared(inst) != nullptr && !is_signed(inst.args[0]->type.elem)) also_unsigned_.insert(compared(inst));
        });
    }

private:
    Value rewrite(const Inst& old) override {
        if (!also_unsigned_.contains(compared(old)) || !is_signed(old.args[0]->type.elem)) return copy(old);
        Values args = args_of(old);
        Value& bound = args[args[0]->is_constant() ? 0 : 1];
        bound = apply(Op::add, {cast(argument(Elem::u32, {Source::zero, 4}), bound->type.elem), bound});
        return copy_as(old, old.type, args);
    }

    std::set<Value> also_unsigned_;
};

}  // namespace

Function hide_signed_bounds(const Function& function) { return BoundHider(function).run(function); }

}  // namespace cubex::detail::gen
