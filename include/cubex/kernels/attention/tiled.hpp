// Attention in tiles, for every target. A cube has some queries, and passes once over their keys with an online
// softmax.
#pragma once
#include <cubex/kernels/attention/parts.hpp>

namespace cubex::detail::blocks {

// The columns of `tiling` are the keys of one step. Only a cube whose rows are gathered may have a part of the keys.
template <class P, Tiling tiling, bool is_planned = false> constexpr auto tiled_attention(auto suits) {
    using T = typename P::T;
    constexpr int rows = tiling.sides.rows;
    constexpr int keys = tiling.sides.columns;
    constexpr int size = P::size;
    constexpr bool gathers = tiling.rows == TileRows::gathered;
    Let<"m", usize> m;
    Let<"h", usize> h;
    Let<"piece", usize> piece;
    Let<"step", usize> step;
    Let<"queries", tiles::Tile<T, rows, size>> queries;
    Let<"scores", tiles::Tile<f32, rows, keys>> scores;
    Let<"weights", tiles::Tile<f32, rows, keys>> weights;
    Let<"top", tiles::Tile<f32, rows, 1>> top;
    Let<"shrink", tiles::Tile<f32, rows, 1>> shrink;
    Var<"peak", tiles::Tile<f32, rows, 1>> peak;
    Var<"total", tiles::Tile<f32, rows, 1>> total;
    Var<"sums", tiles::Tile<f32, rows, size>> sums;
    auto parts = pick<gathers>(PartCount{}, cast<usize>(1_c));
    auto group = pick<gathers>(P::group(), cast<usize>(1_c));
    auto batch = piece / parts;
    auto blocks = div_ceil(P::queries() * group, lit<rows>);
    auto first = (blocks - 1_c - m) * lit<rows>;  // causal cubes with the most work start first
    auto row = first + tiles::row_index<rows>;
    auto at_rows = [=](auto use) {
        if constexpr (gathers) {
            return use(batch, h * group + row % group, row / group, 0_c);
        } else {
            return use(batch, h, first, 0_c);
        }
    };
    auto n = step * lit<keys>;
    auto key = n + tiles::column_index<keys>;
    auto ahead = P::keys() + select(typename P::Causal{}, 0_c, P::queries());
    auto is_seen = key < P::keys() && key + P::queries() <= ahead + pick<gathers>(row / group, row);
    auto block_of = [=](auto x) { return tiles::load<keys, size>(x, batch, pick<gathers>(h, P::key_head(h)), n, 0_c); };
    // In f32 a block's products are summed apart, since the rounding errors of one long sum would show.
    auto add_values = [=] {
        if constexpr (std::is_same_v<T, f32>) {
            return sums = fma(sums, shrink, tiles::dot(weights, block_of(P::value)));
        } else {
            return sums = sums * shrink + tiles::dot(cast<T>(weights), block_of(P::value));
        }
    };
    auto steps = div_ceil(P::visible((first + lit<rows - 1>) / group), lit<keys>);
    auto attend = for_(step, steps_of_part(steps, piece % parts, parts),
        scores = select(is_seen, tiles::dot(queries, transposed(block_of(P::key))), limits<f32>::neg_infinity),
        top = max(peak, tiles::row_max(scores)),
        shrink = fast::exp2((peak - top) * P::exponent_scale()),
        // The peak is taken away before the scale, whose rounding would show in the weights of large scores.
        weights = fast::exp2(fma(scores - top, P::exponent_scale(), lit<P::gain>)),
        total = total * shrink + tiles::row_sum(weights),
        add_values(),
        peak = top);
    auto leave = at_rows([=](auto... at) { return tiles::store(cast<T>(sums * share_of(total)), P::output, at...); });
    auto ending_with = [=](auto last) {
        return [=] {
            return when(suits && pick<gathers>(is_in_whole_lines(Partials<f32>{}), lit<true>),
                over_cubes(m, blocks, h, pick<gathers>(P::key.shape(1_c), P::heads()),
                    piece, P::query.shape(0_c) * parts,
                    queries = at_rows([](auto... at) { return tiles::load<rows, size>(P::query, at...); }),
                    var(peak = limits<f32>::min, total = 0_c, sums = 0_c),
                    attend,
                    last));
        };
    };
    if constexpr (gathers) {
        constexpr Partials<f32> partials;
        auto own = (batch * P::key.shape(1_c) + h) * parts + piece % parts;
        auto leave_part = block(tiles::store(sums, partials, own, first, 0_c),
            tiles::store(peak, partials, own, first, lit<size>),
            tiles::store(total, partials, own, first, lit<size + 1>));
        return tiles::kernel(tiles::schedule<tiling.how>,
            P::template taking<Choice, PartCount, Partials<f32>>(ending_with(if_(parts == 1_c, leave, leave_part))));
    } else if constexpr (is_planned) {
        return tiles::kernel(tiles::schedule<tiling.how>,
            P::template taking<Choice, PartCount, Partials<f32>>(ending_with(leave)));
    } else {
        return tiles::kernel(tiles::schedule<tiling.how>, P::taking(ending_with(leave)));
    }
}

}  // namespace cubex::detail::blocks
