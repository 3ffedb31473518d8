// Transposition through a tile of shared memory, so that both the loads and the stores are coalesced.
#pragma once
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::detail::blocks {

template <class T, int rank, Tier tier, class F> constexpr auto transpose_by_tiles() {
    using Result = ResultOf<F, Any<T>>;
    using Input = InTensor<"input", Line<T, 1>, rank>;
    using Output = OutTensor<"output", Line<Result, 1>, rank>;
    constexpr int side = tier.general || sizeof(Result) == 8 ? 32 : 64;
    constexpr int deep = 256 / side;
    constexpr int each = side / deep;
    return kernel(cube<side, deep>, [](Input input, Output output) {
        Let<"i", usize> i;
        Let<"j", usize> j;
        Let<"matrix", usize> matrix;
        Let<"at", Coordinates> at;
        Let<"values", Line<T, each>> values;
        Let<"k", u32> k;
        VarOf<"tile", shared<Result, side, side + 1>> tile;  // padded, so that a column has no bank conflicts
        auto down = lit<rank - 2>;
        auto along = lit<rank - 1>;
        auto tiles = [=](auto axis) { return div_ceil(input.shape(axis), lit<side>); };
        // This unit's column of the tile of `x` that has that corner.
        auto column = [=](auto x, auto top, auto left) {
            auto own = left + unit_pos_x;
            auto start = offset_at<rank - 2>(at, strides_of(x)) + top * x.stride(down) + own * x.stride(along);
            return run_of(x, start, select(own < x.shape(along), x.shape(down) - top, 0_c), step_along(x, down));
        };
        auto row = [](auto nth) { return unit_pos_y + nth * lit<deep>; };
        auto turned = [=](auto nth) { return tile(unit_pos_x, row(nth)); };
        auto body = over_cubes(i, tiles(down), j, tiles(along), matrix, product_over<rank - 2>(shape_of(input)),
            var(tile),
            at = coordinates<rank - 2>(matrix, shape_of(input)),
            values = load_spread<each>(column(input, i * lit<side>, j * lit<side>), unit_pos_y, lit<deep>),
            unroll(k, range(lit<each>), tile(row(k), unit_pos_x) = F{}(values[k])),
            sync_cube,  // a unit reads what other units wrote
            store_spread(column(output, j * lit<side>, i * lit<side>), unit_pos_y, lit<deep>, make_line<each>(turned)));

        auto fits = [=](auto x) { return has_room(x, (step_along(x, down) + step_of(x)) * lit<2 * side>); };
        auto variant = unless_general<tier>(has_few_axes(input) && fits(input) && fits(output), body);
        return expects_shape<rank - 2>(input, output,
            expects(input.shape(down) == output.shape(along),
                expects(input.shape(along) == output.shape(down), variant)));
    });
}

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A launcher `(input, output)` that stores `f(input(..., i, j))` in `output(..., j, i)`.
template <class T, int rank, class F = detail::blocks::Same> constexpr auto transpose(F /*f*/ = {}) {
    using namespace detail::blocks;
    static_assert(rank >= 2, "cubex: transpose takes tensors of at least 2 axes");
    return joined_axes<{.tensors = 2, .kept = 2, .lead = 1}>(
        by_tier<in_scalars, in_general>([]<Tier tier> { return transpose_by_tiles<T, rank, tier, F>(); }));
}

}  // namespace cubex::kernels
