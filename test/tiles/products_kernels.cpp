// Products that reach the generator's rarer ways.
#include <cubex/generate.hpp>

#include "tiles/4_matmul.hpp"

using namespace cubex::lang;
using namespace cubex::tiles;

constexpr Schedule by_rows{.stages = 4, .forms = Forms::nn};

// Row r of the result is that of row r / times of a, and goes to row r ^ 5. The grid is counted from a product.
constexpr auto spread = kernel(schedule<by_rows>, [](InTensor<"a", f16, 2> a, InTensor<"b", f16, 2> b,
                                                     Scalar<"times", usize> times, OutTensor<"c", f32, 2> c) {
    Let<"i", usize> i;
    Let<"k", usize> k;
    Var<"sums", Tile<f32, 64, 32>> sums;
    auto row = i * 64_c + row_index<64>;
    return over_cubes(
        i,
        div_ceil(a.shape(0_c) * times, 64_c),
        var(sums = 0_c),
        for_(k, range(0_c, a.shape(1_c), 32_c), sums += dot(load<64, 32>(a, row / times, k), load<32, 32>(b, k, 0_c))),
        store(sums, c, row ^ 5_c, 0_c));
});

// Both cubes of a cluster load the same tiles of b, which their own units read.
constexpr auto dequantise =
    kernel(schedule<Schedule{.stages = 2, .cluster = 2, .forms = Forms::nn}>,
           [](InTensor<"a", f16, 2> a, InTensor<"b", f32, 2> b, OutTensor<"c", f32, 2> c) {
               Let<"i", usize> i;
               Let<"k", usize> k;
               Var<"sums", Tile<f32, 64, 32>> sums;
               return over_cubes(i,
                                 div_ceil(c.shape(0_c), 64_c),
                                 var(sums = 0_c),
                                 for_(k,
                                      range(0_c, a.shape(1_c), 32_c),
                                      sums += dot(load<64, 32>(a, i * 64_c, k), cast<f16>(load<32, 32>(b, k, 0_c)))),
                                 store(sums, c, i * 64_c, 0_c));
           });

// With nothing said of its schedule, and in tiles as large as a real one has.
constexpr auto attention = kernel([](InTensor<"q", bf16, 3> q, InTensor<"k", bf16, 3> k, InTensor<"v", bf16, 3> v,
                                     Scalar<"scale", f32> scale, OutTensor<"o", bf16, 3> o) {
    Let<"m", usize> m;
    Let<"n", usize> n;
    Let<"head", usize> head;
    Let<"queries", Tile<bf16, 128, 128>> queries;
    Let<"scores", Tile<f32, 128, 128>> scores;
    Let<"weights", Tile<f32, 128, 128>> weights;
    Let<"top", Tile<f32, 128, 1>> top;
    Var<"peak", Tile<f32, 128, 1>> peak;
    Var<"total", Tile<f32, 128, 1>> total;
    Var<"sums", Tile<f32, 128, 128>> sums;
    auto suits = q.shape(2_c) <= 128_c && v.shape(2_c) <= 128_c && k.shape(1_c) > 0_c;
    return expects(
        suits,
        over_cubes(m,
                   div_ceil(q.shape(1_c), 128_c),
                   head,
                   q.shape(0_c),
                   queries = load<128, 128>(q, head, m * 128_c, 0_c),
                   var(peak = limits<f32>::min),
                   var(total = 0_c),
                   var(sums = 0_c),
                   for_(n,
                        range(0_c, k.shape(1_c), 128_c),
                        scores = select(n + column_index<128> < k.shape(1_c),
                                        dot(queries, transposed(load<128, 128>(k, head, n, 0_c))) * scale,
                                        limits<f32>::neg_infinity),
                        top = max(peak, row_max(scores)),
                        weights = fast::exp(scores - top),
                        total = total * fast::exp(peak - top) + row_sum(weights),
                        sums = sums * fast::exp(peak - top) + dot(cast<bf16>(weights), load<128, 128>(v, head, n, 0_c)),
                        peak = top),
                   store(cast<bf16>(sums / total), o, head, m * 128_c, 0_c)));
});

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("spread", spread),
        launcher("dequantise", dequantise),
        launcher("by_rows", lessons::matmul<f16, 64, 64, 32, by_rows>),
        launcher("with_ragged", lessons::matmul<f16, 64, 64, 32, Schedule{.forms = Forms::nn | Forms::ragged}>),
        launcher("attend", attention));
}
