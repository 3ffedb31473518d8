// Transposition through a tile of shared memory, so that both the loads and the stores are coalesced.
#pragma once
#include <cubex/kernels/common/staging.hpp>
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::detail::blocks {

template <int rank> constexpr auto expects_transposed(auto input, auto output, auto body) {
    auto down = lit<rank - 2>;
    auto along = lit<rank - 1>;
    return expects_shape<rank - 2>(input, output,
        expects(input.shape(down) == output.shape(along), expects(input.shape(along) == output.shape(down), body)));
}

// The elements in a word of shared memory.
template <class T> inline constexpr int in_bank = sizeof(T) < 4 ? 4 / sizeof(T) : 1;

template <class T, int rank, Tier tier, class F> constexpr auto transpose_by_tiles() {
    using Result = ResultOf<F, Any<T>>;
    using Input = InTensor<"input", Line<T, 1>, rank>;
    using Output = OutTensor<"output", Line<Result, 1>, rank>;
    constexpr int units = 256;
    constexpr bool is_small = tier.general || sizeof(Result) == 8;
    // A store that ends within a sector costs more than such a load, so the output has the longer side.
    constexpr int tall = is_small ? 32 : 128;
    constexpr int wide = is_small || sizeof(Result) == 4 ? 32 : 64;
    constexpr int each = std::min(tall * wide / units, 16);
    constexpr int batches = tall * wide / units / each;
    return kernel(cube<units>, [=](Input input, Output output) {
        Let<"i", usize> i;
        Let<"j", usize> j;
        Let<"matrix", usize> matrix;
        Let<"at", Coordinates> at;
        Let<"batch", u32> batch;
        Let<"k", u32> k;
        VarOf<"held", local<Line<T, each>, batches>> held;
        // Padded, so that a column has no bank conflicts.
        VarOf<"tile", shared<Result, tall, wide + in_bank<Result>>> tile;
        auto down = lit<rank - 2>;
        auto along = lit<rank - 1>;
        // This unit's column of the tile of `x` that has that corner and width.
        auto column = [=](auto x, auto top, auto left, auto width) {
            auto own = left + unit_pos % width;
            auto start = offset_at<rank - 2>(at, strides_of(x)) + top * x.stride(down) + own * x.stride(along);
            return run_of(x, start, select(own < x.shape(along), x.shape(down) - top, 0_c), step_along(x, down));
        };
        auto row = [=](auto nth, auto width) {
            return unit_pos / width + (batch * lit<each> + nth) * (lit<units> / width);
        };
        auto turned = [=](auto nth) { return tile(unit_pos % lit<tall>, row(nth, lit<tall>)); };
        auto from = column(input, i * lit<tall>, j * lit<wide>, lit<wide>);
        auto to = column(output, j * lit<wide>, i * lit<tall>, lit<tall>);
        auto body = over_cubes(i, div_ceil(input.shape(down), lit<tall>), j, div_ceil(input.shape(along), lit<wide>),
            matrix, product_over<rank - 2>(shape_of(input)),
            var(tile, held),
            at = coordinates<rank - 2>(matrix, shape_of(input)),
            unroll(batch, range(lit<batches>),
                held[batch] = load_spread<each>(from, row(0_c, lit<wide>), lit<units / wide>)),
            unroll(batch, range(lit<batches>), k, range(lit<each>),
                tile(row(k, lit<wide>), unit_pos % lit<wide>) = F{}(held[batch][k])),
            sync_cube,  // a unit reads what other units wrote
            unroll(batch, range(lit<batches>),
                store_spread(to, row(0_c, lit<tall>), lit<units / tall>, make_line<each>(turned))));

        auto fits = [=](auto x) { return has_room(x, (step_along(x, down) + step_of(x)) * lit<2 * tall>); };
        return expects_transposed<rank>(input, output,
            unless_general<tier>(has_few_axes(input) && fits(input) && fits(output), body));
    });
}

// A cube takes a stretch of a narrow matrix. In one tensor that is contiguous, and in the other it is a few rows.
template <class T, int rank> constexpr auto transpose_by_stretches() {
    using Cube = Staging<T>;
    return kernel(cube<Cube::units>, [](InTensor<"input", Line<T, 1>, rank> input,
                                         OutTensor<"output", T, rank> output) {
        constexpr int each = 16;
        constexpr int batches = std::min(Cube::capacity / Cube::units / each, 2);
        Let<"stretch", usize> stretch;
        Let<"matrix", usize> matrix;
        Let<"at", Coordinates> at;
        Let<"count", usize> count;  // of the stretch's columns, in those rows
        Let<"row", usize> row;
        Let<"column", usize> column;
        Let<"batch", u32> batch;
        Let<"k", u32> k;
        VarOf<"held", local<Line<T, each>, batches>> held;
        auto down = lit<rank - 2>;
        auto along = lit<rank - 1>;
        auto splits = input.shape(along) < input.shape(down);  // whether the input is the contiguous one
        auto narrow = min(input.shape(down), input.shape(along));
        auto broad = max(input.shape(down), input.shape(along));
        auto members = lit<Cube::units> >> team_bits<Cube::units>(narrow);  // that load one row
        auto span = select(splits, lit<Cube::capacity / Cube::units> / max(narrow, 1_c) * lit<Cube::units>,
            members * lit<each * batches>);
        auto matrix_of = [=](auto x) { return offset_at<rank - 2>(at, strides_of(x)); };
        auto row_of = [=](auto x) { return matrix_of(x) + row * x.stride(down) + stretch * span; };

        auto split = block(
            Cube::load(as_scalars(input.storage())),
            sync_cube,  // a unit reads what other units wrote
            for_(column, range(unit_pos, count, lit<Cube::units>), row, range(narrow),
                output.storage().unchecked(row_of(output) + column) = Cube::at(column * narrow + row)));
        auto first = (unit_pos & (members - 1_c)) + batch * lit<each> * members;
        auto end = select(row < narrow, count, 0_c);
        auto interleave = block(
            var(held),
            row = unit_pos / members,
            unroll(batch, range(lit<batches>),
                held[batch] = load_spread<each>(run_of(input, row_of(input), end, 1_c), first, members)),
            unroll(batch, range(lit<batches>), k, range(lit<each>),
                column = first + k * members,
                if_(column < end, Cube::at(column * narrow + row) = held[batch][k])),
            sync_cube,  // likewise
            Cube::store(output.storage()));
        auto body = over_cubes(stretch, div_ceil(broad, max(span, 1_c)),
            matrix, product_over<rank - 2>(shape_of(input)),
            var(Cube::tile),
            at = coordinates<rank - 2>(matrix, shape_of(input)),
            count = min(span, broad - stretch * span),
            Cube::start = select(splits, matrix_of(input), matrix_of(output)) + stretch * span * narrow,
            Cube::length = count * narrow,
            if_(splits, split, interleave));

        // A narrow side that is a multiple of 32 bytes would put a column in too few banks.
        auto is_narrow = narrow <= lit<each * batches> && narrow * lit<sizeof(T)> % 32_c != 0_c && broad >= 256_c;
        auto suits = [=](auto x) { return x.stride(along) == 1_c && has_room(x, lit<Cube::capacity>); };
        auto is_packed = select(splits, input.stride(down), output.stride(down)) == narrow;
        return expects_transposed<rank>(input, output,
            when(is_narrow && is_packed && has_few_axes(input) && suits(input) && suits(output), body));
    });
}

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// Transposes the last two axes through shared memory: `output(.., j, i) = f(input(.., i, j))`. Its launcher takes
/// `(input, output)`.
template <class T, int rank, class F = detail::blocks::Same> constexpr auto transpose(F /*f*/ = {}) {
    using namespace detail::blocks;
    static_assert(rank >= 2, "cubex: transpose takes tensors of at least 2 axes");
    return joined_axes<{.tensors = 2, .kept = 2, .lead = 1}>(
        by_tier<in_scalars, in_general>([]<Tier tier> { return transpose_by_tiles<T, rank, tier, F>(); }));
}

/// A GPU variant of `transpose`, to list before it, for aligned, contiguous matrices with one short side, such as an
/// image's channels. Its launcher takes `(input, output)`.
template <class T, int rank> constexpr auto transpose_narrow() {
    using namespace detail::blocks;
    static_assert(rank >= 2, "cubex: transpose_narrow takes tensors of at least 2 axes");
    return joined_axes<{.tensors = 2, .kept = 2, .lead = 1}>(
        for_gpus(strided(transpose_by_stretches<T, rank>())));
}

}  // namespace cubex::kernels
