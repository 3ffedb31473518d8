// The operands of a matmul that is scheduled by hand.
#pragma once
#include <cubex/kernels/matmul/problem.hpp>

namespace cubex::detail::blocks {

// One operand's matrices, as they are stored.
template <class P, class X, bool by_columns> struct StoredOperand {
    static constexpr X x{};
    static constexpr int lanes = line_of<typename P::T>;
    static constexpr int inner = by_columns ? P::down : P::across;
    static constexpr int outer = by_columns ? P::across : P::down;
    static constexpr auto pitch() {
        return select(x.shape(lit<outer>) == 1_c, x.shape(lit<inner>), x.stride(lit<outer>));
    }

    static constexpr auto is_in_lines() { return has_lines<lanes, inner>(x); }

    template <int width> static constexpr auto line_at(auto batch, auto outer_place, auto inner_place) {
        auto index = (P::start(x, batch) + outer_place * pitch() + inner_place) / lit<width>;
        auto exists = (outer_place < x.shape(lit<outer>)) & (inner_place < x.shape(lit<inner>));
        return as_lines<width>(x.storage())[select(exists, index, limits<usize>::max)];
    }
};

}  // namespace cubex::detail::blocks
