// Transposition through tiles of shared memory, so that both the reads and the writes are of neighbours.
#pragma once
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::kernels {

/// A launcher `(input, output)` that stores `f(input(..., i, j))` in `output(..., j, i)`.
template <class T, int rank, class F = detail::blocks::Same> constexpr auto transpose(F f = {}) {
    using namespace detail::blocks;
    static_assert(rank >= 2, "cubex: transpose takes tensors of at least 2 axes");
    using Result = ResultOf<F, Any<T>>;
    constexpr auto all = by_tier<in_scalars, in_general>([=]<Tier tier> {
        constexpr int side = tier.general || sizeof(Result) == 8 ? 32 : 64;
        constexpr int deep = 256 / side;
        constexpr int each = side / deep;
        return kernel(
            cube<side, deep>,
            [=](InTensor<"input", Line<T, 1>, rank> input, OutTensor<"output", Line<Result, 1>, rank> output) {
                auto down = lit<rank - 2>;
                auto along = lit<rank - 1>;
                auto tiles = [=](auto axis) { return div_ceil(input.shape(axis), lit<side>); };
                auto body = over_cubes(
                    tiles(down),
                    tiles(along),
                    product_over<rank - 2>(shape_of(input)),
                    [=](auto i, auto j, auto matrix) {
                        return let(
                            shared<Result, side, side + 1>,
                            coordinates<rank - 2>(matrix, shape_of(input)),
                            [=](auto tile, auto at) {
                                // This unit's column of the tile whose corner is there.
                                auto column = [=](auto x, auto row, auto first) {
                                    auto start = offset_at<rank - 2>(at, strides_of(x)) + row * x.stride(down) +
                                                 (first + unit_pos_x) * x.stride(along);
                                    return run_of(x,
                                        start,
                                        select(first + unit_pos_x < x.shape(along), x.shape(down) - row, 0_c),
                                        step_along(x, down));
                                };
                                auto row = [=](auto k) { return unit_pos_y + k * lit<deep>; };
                                return let(
                                    load_spread<each>(column(input, i * lit<side>, j * lit<side>),
                                        unit_pos_y,
                                        lit<deep>),
                                    [=](auto values) {
                                        return block(
                                            unroll(range(lit<each>),
                                                [=](auto k) { return tile(row(k), unit_pos_x) = f(values[k]); }),
                                            sync_cube,
                                            store_spread(
                                                column(output, j * lit<side>, i * lit<side>),
                                                unit_pos_y,
                                                lit<deep>,
                                                make_line<each>([=](auto k) { return tile(unit_pos_x, row(k)); })));
                                    });
                            });
                    });
                auto fits = [=](auto x) { return has_room(x, (step_along(x, down) + step_of(x)) * lit<2 * side>); };
                return expects_shape<rank - 2>(
                    input,
                    output,
                    expects(input.shape(down) == output.shape(along),
                        expects(input.shape(along) == output.shape(down),
                            unless_general<tier>(has_few_axes(input) && fits(input) && fits(output), body))));
            });
    });
    return joined_axes<{.tensors = 2, .kept = 2, .lead = 1}>(all);
}

}  // namespace cubex::kernels
