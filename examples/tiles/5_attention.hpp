// FlashAttention, causal or not. Each tensor is [head, position, size]. A cube has some queries, and goes through the
// keys with an online softmax.
#pragma once
#include <cubex/tiles.hpp>
#include <numbers>

namespace lessons {

using namespace cubex::lang;
using namespace cubex::tiles;

template <class T, int size, int rows, int keys, Schedule how = Schedule{}>
constexpr auto attention = kernel(schedule<how>, [](InTensor<"q", T, 3> q, InTensor<"k", T, 3> k, InTensor<"v", T, 3> v,
                                                     Scalar<"scale", f32> scale, Scalar<"causal", bool> causal,
                                                     OutTensor<"o", T, 3> o) {
    Let<"m", usize> m;
    Let<"n", usize> n;
    Let<"head", usize> head;
    Let<"queries", Tile<T, rows, size>> queries;
    Let<"scores", Tile<f32, rows, keys>> scores;
    Let<"weights", Tile<f32, rows, keys>> weights;
    Let<"top", Tile<f32, rows, 1>> top;
    Var<"peak", Tile<f32, rows, 1>> peak;
    Var<"total", Tile<f32, rows, 1>> total;
    Var<"sums", Tile<f32, rows, size>> sums;
    auto blocks = div_ceil(q.shape(1_c), lit<rows>);
    auto first = (blocks - 1_c - m) * lit<rows>;  // causal cubes with the most work start first
    auto ahead = select(causal, 0_c, k.shape(1_c));
    auto key = n + column_index<keys>;
    auto is_seen = key < k.shape(1_c) && key <= first + ahead + row_index<rows>;
    auto products = dot(queries, transposed(load<keys, size>(k, head, n, 0_c)));
    auto values = load<keys, size>(v, head, n, 0_c);
    auto exponent = scale * lit<std::numbers::log2e>;
    auto suits = q.shape(2_c) <= lit<size> && v.shape(2_c) <= lit<size> && k.shape(1_c) > 0_c;
    return when(suits,
        expects(scale > 0_c,
            over_cubes(m, blocks, head, q.shape(0_c),
                queries = load<rows, size>(q, head, first, 0_c),
                var(peak = limits<f32>::min, total = 0_c, sums = 0_c),
                for_(n, range(0_c, min(k.shape(1_c), first + ahead + lit<rows>), lit<keys>),
                    scores = select(is_seen, products, limits<f32>::neg_infinity),
                    top = max(peak, row_max(scores) * exponent),
                    weights = fast::exp2(scores * exponent - top),
                    total = total * fast::exp2(peak - top) + row_sum(weights),
                    sums = sums * fast::exp2(peak - top) + dot(cast<T>(weights), values),
                    peak = top),
                store(cast<T>(sums * recip(total)), o, head, first, 0_c))));
});

}  // namespace lessons
