// Attention in tiles, for every target. A cube has some queries, and passes once over their keys with an online
// softmax.
#pragma once
#include <cubex/kernels/attention/problem.hpp>

namespace cubex::detail::blocks {

template <class P, int rows, int keys, Schedule how> constexpr auto tiled_attention() {
    using T = typename P::T;
    constexpr int size = P::size;
    Let<"m", usize> m;
    Let<"head", usize> head;
    Let<"batch", usize> batch;
    Let<"n", usize> n;
    Let<"queries", tiles::Tile<T, rows, size>> queries;
    Let<"scores", tiles::Tile<f32, rows, keys>> scores;
    Let<"weights", tiles::Tile<f32, rows, keys>> weights;
    Let<"top", tiles::Tile<f32, rows, 1>> top;
    Let<"shrink", tiles::Tile<f32, rows, 1>> shrink;
    Var<"peak", tiles::Tile<f32, rows, 1>> peak;
    Var<"total", tiles::Tile<f32, rows, 1>> total;
    Var<"sums", tiles::Tile<f32, rows, size>> sums;
    auto blocks = div_ceil(P::queries(), lit<rows>);
    auto first = (blocks - 1_c - m) * lit<rows>;  // causal cubes with the most work start first
    auto key = n + tiles::column_index<keys>;
    auto ahead = P::keys() + select(typename P::Causal{}, 0_c, P::queries());
    auto is_seen = key < P::keys() && key + P::queries() <= first + ahead + tiles::row_index<rows>;
    auto block_of = [=](auto x) { return tiles::load<keys, size>(x, batch, P::key_head(head), n, 0_c); };
    // In f32 a block's products are summed apart, since the rounding errors of one long sum would show.
    auto add_values = [=] {
        if constexpr (std::is_same_v<T, f32>) {
            return sums = fma(sums, shrink, tiles::dot(weights, block_of(P::value)));
        } else {
            return sums = sums * shrink + tiles::dot(cast<T>(weights), block_of(P::value));
        }
    };
    return tiles::kernel(tiles::schedule<how>, P::taking([=] {
        return over_cubes(m, blocks, head, P::heads(), batch, P::query.shape(0_c),
            queries = tiles::load<rows, size>(P::query, batch, head, first, 0_c),
            var(peak = limits<f32>::min, total = 0_c, sums = 0_c),
            for_(n, range(0_c, P::visible(first + lit<rows - 1>), lit<keys>),
                scores = select(is_seen, tiles::dot(queries, transposed(block_of(P::key))), limits<f32>::neg_infinity),
                top = max(peak, tiles::row_max(scores)),
                shrink = fast::exp2((peak - top) * P::exponent_scale()),
                // The peak is taken away before the scale, whose rounding would show in the weights of large scores.
                weights = fast::exp2(fma(scores - top, P::exponent_scale(), lit<P::gain>)),
                total = total * shrink + tiles::row_sum(weights),
                add_values(),
                peak = top),
            tiles::store(cast<T>(sums * share_of(total)), P::output, batch, head, first, 0_c));
    }));
}

}  // namespace cubex::detail::blocks
