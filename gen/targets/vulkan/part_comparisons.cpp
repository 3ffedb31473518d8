// Under a branch on `a < b`, NVIDIA's Vulkan driver 580 takes `u32(a) < u32(b)` to hold too, and so may drop a bounds
// check. It does that only where it can see that the operands are the same. It also sees through a comparison that
// moves the sign bit, such as `(x ^ 0x80000000) < c`, and takes it for one of the other signedness on x.
#include <set>

#include <algorithm>
#include "ir/builder.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

bool orders_integers(const Inst& inst) {
    return (inst.op == Op::lt || inst.op == Op::le) && is_int(inst.args[0]->type.elem);
}

Value uncast(Value value) {
    while ((value->op == Op::cast || value->op == Op::bit_cast) && is_int(value->args[0]->type.elem))
        value = value->args[0];
    return value;
}

bool is_huge(Value value) {
    const u64 quarter = mask_of(value->type.elem) / 4;
    return value->is_constant() && value->number > quarter && value->number <= 3 * quarter + 3;
}

bool moves_sign(Value side, Value other) {
    side = uncast(side);
    if (side->op != Op::bit_xor && side->op != Op::add && side->op != Op::sub) return false;
    return std::ranges::any_of(side->args,
                               [&](Value arg) { return is_huge(arg) || (arg->is_constant() && is_huge(other)); });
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
    [[nodiscard]] bool has_unsigned_twin(const Inst& comparison) const {
        const Values& sides = comparison.args;
        // No unsigned comparison asks what a sign test does.
        return is_signed(sides[0]->type.elem) && !(comparison.op == Op::le && sides[0]->is(0)) &&
               (unsigned_.contains(uncast(sides[0])) || unsigned_.contains(uncast(sides[1])));
    }

    Value rewrite(const Inst& old) override {
        if (!orders_integers(old)) return copy(old);
        if (!has_unsigned_twin(old) && !moves_sign(old.args[0], old.args[1]) && !moves_sign(old.args[1], old.args[0]))
            return copy(old);
        Values args = args_of(old);
        Value& bound = args[args[0]->is_constant() ? 0 : 1];
        bound = apply(Op::add, {cast(argument(Elem::u32, {Source::zero, 4}), bound->type.elem), bound});
        return copy_as(old, old.type, args);
    }

    std::set<Value> unsigned_;  // operands of unsigned comparisons
};

}  // namespace

Function part_comparisons(const Function& function) { return ComparisonParter(function).run(function); }

}  // namespace cubex::detail::gen::vulkan
