// A division has a branch for its rare operands, which keeps a unit from overlapping the work of several. One by a
// constant is instead a product with the reciprocal, corrected by its residual. That rounds as the division does
// (Brisebarre, Muller and Raina, 2004), unless the residual underflows.
#include <cmath>

#include "ir/builder.hpp"
#include "ir/numbers.hpp"
#include "targets/cuda/passes.hpp"

namespace cubex::detail::gen::cuda {
namespace {

class ConstantDivider : public Rewriter {
    Value rewrite(const Inst& old) override {
        if (!is_division_by_constant(old)) return copy(old);
        const Elem elem = old.type.elem;
        const double divisor = decode_float(old.args[1]->number, elem);
        const auto number = [&](double value) { return constant(elem, encode_float(value, elem)); };
        const auto negated = [&](Value value) { return apply(Op::neg, {value}); };
        // A positive divisor keeps the sign of a zero.
        const Value x = divisor < 0 ? negated(get(old.args[0])) : get(old.args[0]);
        const Value reciprocal = number(1 / std::abs(divisor));
        const Value estimate = apply(Op::mul, {x, reciprocal});
        const Value excess = apply(Op::fma, {estimate, number(std::abs(divisor)), negated(x)});
        const Value corrected = apply(Op::fma, {negated(excess), reciprocal, estimate});
        const Value is_finite = apply(Op::lt, {apply(Op::abs, {estimate}), number(HUGE_VAL)});
        return emit(Op::select, old.type, {is_finite, corrected, estimate});
    }
};

}  // namespace

bool is_division_by_constant(const Inst& inst) {
    if (inst.op != Op::div || !is_float(inst.type.elem) || inst.precise || !inst.args[1]->is_constant()) return false;
    const double size = std::abs(decode_float(inst.args[1]->number, inst.type.elem));
    return size >= 0x1p-100 && size <= 0x1p100;
}

Function divide_by_constants(const Function& function) { return ConstantDivider().run(function); }

}  // namespace cubex::detail::gen::cuda
