// A division takes ten instructions and a branch, so those of a derivative that have one divisor multiply by its
// reciprocal. The hardware's estimate neither takes nor gives a subnormal, so a divisor near the ends of the range is
// scaled first. One step of Newton's method then makes it as good as a rounded one.
#include "ir/builder.hpp"
#include "ir/numbers.hpp"
#include "targets/cuda/passes.hpp"

namespace cubex::detail::gen::cuda {
namespace {

class ReciprocalSharer : public Rewriter {
public:
    explicit ReciprocalSharer(const Function& old) : quotients_(old.pool.size()) {
        walk(old.body, [&](const Inst& inst) {
            if (may_take_reciprocal(inst)) ++quotients_[inst.args[1]->id];
        });
    }

private:
    Value rewrite(const Inst& old) override {
        if (!may_take_reciprocal(old) || quotients_[old.args[1]->id] < 2) return copy(old);
        const auto number = [&](double value) { return constant(Elem::f32, encode_float(value, Elem::f32)); };
        const auto choose = [&](Op comparison, Value a, double b, Value one, Value other) {
            return apply(Op::select, {apply(comparison, {a, number(b)}), one, other});
        };
        const Value size = apply(Op::abs, {get(old.args[1])});
        const Value unless_tiny = choose(Op::gt, size, 0x1p126, number(0x1p-24), number(1));
        const Value scale = choose(Op::lt, size, 0x1p-126, number(0x1p24), unless_tiny);
        const Value divisor = apply(Op::mul, {get(old.args[1]), scale});
        const Value estimate = apply(Op::fast_recip, {divisor});
        const Value lack = apply(Op::fma, {apply(Op::neg, {divisor}), estimate, number(1)});
        // That is NaN for 0 and for infinity.
        const Value reciprocal =
            apply(Op::select, {apply(Op::is_nan, {lack}), estimate, apply(Op::fma, {estimate, lack, estimate})});
        return apply(Op::mul, {apply(Op::mul, {get(old.args[0]), reciprocal}), scale});
    }

    std::vector<u32> quotients_;  // by the id of their divisor
};

}  // namespace

bool may_take_reciprocal(const Inst& inst) {
    return inst.op == Op::div && inst.number == scales_slope && inst.type == Elem::f32 && !inst.precise &&
           !inst.args[1]->is_constant();
}

Function share_reciprocals(const Function& function) { return ReciprocalSharer(function).run(function); }

}  // namespace cubex::detail::gen::cuda
