// Where queries are too few to fill the device, their keys are cut into parts (flash decoding). For each query a part
// leaves its sums, its peak and its total, and a second launch joins those.
#pragma once
#include <cubex/kernels/attention/problem.hpp>
#include <cubex/kernels/products/parts.hpp>

namespace cubex::detail::blocks {

template <class P> constexpr auto with_attention_partials(auto parts, auto use) {
    auto matrices = P::key.shape(0_c) * P::key.shape(1_c);
    return with_partials<f32>(parts, matrices, P::queries() * P::group(), cast<usize>(lit<P::size + 2>), use);
}

// A row of the partials is a query's position and then its head within the group.
template <class P> constexpr auto join_attention() {
    auto identity = tuple(empty<Line<f32, 4>>(), cast<f32>(limits<f32>::min), empty<f32>());
    auto read = [](auto piece, auto row, auto column) {
        auto weights = partial_line<2, f32>(piece, row, lit<P::size>);
        return tuple(partial_line<4, f32>(piece, row, column), weights[0_c], weights[1_c]);
    };
    auto join = fn([](auto a, auto b) {
        auto top = max(a[1_c], b[1_c]);
        auto of_a = fast::exp2((a[1_c] - top) * P::exponent_scale());
        auto of_b = fast::exp2((b[1_c] - top) * P::exponent_scale());
        return tuple(a[0_c] * of_a + b[0_c] * of_b, top, a[2_c] * of_a + b[2_c] * of_b);
    });
    auto leave = [](auto whole, auto lane, auto matrix, auto row, auto column) {
        auto head = matrix % P::key.shape(1_c) * P::group() + row % P::group();
        return P::output(matrix / P::key.shape(1_c), head, row / P::group(), column) =
                   cast<typename P::T>(whole[0_c][lane] * share_of(whole[2_c]));
    };
    return strided(kernel(cube<256>, P::template taking<PartCount, FinishedPartials<f32>>([=] {
        return join_partials<f32>(P::query.shape(3_c), identity, read, join, leave);
    })));
}

}  // namespace cubex::detail::blocks
