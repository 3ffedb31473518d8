// The derivative of each operation that works element by element. docs/gradients.md gives the value at each kink.
#pragma once
#include "passes/gradients/slopes.hpp"

namespace cubex::detail::gen::gradients {

// Whether its derivative is zero wherever it has one.
constexpr bool is_piecewise_constant(Op op) {
    return is_among(op, Op::sign, Op::round, Op::floor, Op::ceil, Op::trunc, Op::stop_gradient);
}

// A slope times the derivative of `result` by one of its operands. That serves both modes.
Slope scaled_by_rule(Builder& out, Op op, const Values& operands, Value result, std::size_t operand,
                     const Slope& slope);

}  // namespace cubex::detail::gen::gradients
