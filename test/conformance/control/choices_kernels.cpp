// Conditions, variants and steps: what the launcher decides.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

using Chosen = Out<"chosen", u32>;

template <class Value> constexpr auto report(Chosen chosen, Value value) {
    return over(1_c, [=](auto) { return chosen[0_c] = cast<u32>(value); });
}

using N = Scalar<"n", i32>;
constexpr auto negative = kernel([](N n, Chosen chosen) { return when(n < 0_c, report(chosen, 1_c)); });
constexpr auto even =
    kernel([](N n, Chosen chosen) { return when(n % 2_c == 0_c, expects(n + 1_c < 100_c, report(chosen, 2_c))); });

// The host finds that the sum passes 2^32, while in the kernel it wraps around.
constexpr auto wrapping = kernel([](Scalar<"a", usize> a, Scalar<"b", usize> b, Chosen chosen) {
    return expects(a + b > 100_c, report(chosen, min(a + b, 50_c)));
});

template <int width>
constexpr auto by_buffer =
    kernel([](In<"x", Line<f32, width>> x, Chosen chosen) { return report(chosen, x.len() * 10_c + lit<width>); });
template <int width>
constexpr auto by_tensor = kernel(
    [](InTensor<"x", Line<f32, width>, 2> x, Chosen chosen) { return report(chosen, x.lines() * 10_c + lit<width>); });
template <int units>
constexpr auto by_plane = kernel(cube<64>, plane<units>, [](Chosen chosen) {
    return over_cubes(1_c, [=](auto) {
        return let(plane_sum(1_c), [=](auto n) { return if_(unit_pos == 0_c, chosen[0_c] = n * 1000_c + lit<units>); });
    });
});

constexpr auto scale = kernel([](In<"x", u32> x, Scalar<"factor", u32> factor, Out<"y", u32> y) {
    return over(y.len(), [=](auto i) { return y[i] = x[i] * factor; });
});
constexpr auto add_pairs = kernel([](In<"x", u32> x, Out<"y", u32> y) {
    return over(y.len(), [=](auto i) { return y[i] = x[i * 2_c] + x[i * 2_c + 1_c]; });
});
constexpr auto sum_rows = kernel([](InTensor<"x", u32, 2> x, Out<"y", u32> y) {
    return over(y.len(), [=](auto row) {
        return block(y[row] = 0_c, for_(range(x.shape(1_c)), [=](auto c) { return y[row] += x(row, c); }));
    });
});

// Halves the length on each turn, between two scratch buffers.
constexpr auto scaled_sum = steps([](In<"x", u32> x, Scalar<"factor", u32> factor, Out<"total", u32> total) {
    return expects(total.len() == 1_c,
                   let(scratch<u32>(x.len()), scratch<u32>(x.len()), var(x.len()), [=](auto a, auto b, auto n) {
                       return block(launch(scale, x, factor + 1_c, a),
                                    while_(n > 1_c,
                                           block(launch(add_pairs, a.slice(0_c, n), b.slice(0_c, div_ceil(n, 2_c))),
                                                 n = div_ceil(n, 2_c),
                                                 launch(scale, b, 1_c, a.slice(0_c, n)))),
                                    launch(scale, a, 1_c, total));
                   }));
});
constexpr auto running_sums = steps([](InTensor<"x", u32, 2> x, Out<"y", u32> y) {
    return let(scratch<u32>(x.shape(0_c)), [=](auto rows) {
        return block(launch(sum_rows, x, rows), for_(range(y.len()), [=](auto i) {
                         return block(if_(i == 1_c, continue_),
                                      if_(i == 4_c, return_),
                                      launch(scaled_sum, rows.slice(0_c, i + 1_c), cast<u32>(i), y.slice(i, i + 1_c)));
                     }));
    });
});
constexpr auto by_slice = steps([](In<"x", f32> x, Scalar<"first", usize> first, Chosen chosen) {
    return launch(variants(by_buffer<4>, by_buffer<1>), x.slice(first, first + 4_c), chosen);
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("by_value", negative, even),
        launcher("wrapping", wrapping),
        launcher("by_buffer", variants(values<4, 2, 1>, []<int width> { return by_buffer<width>; })),
        launcher("by_tensor", by_tensor<4>, by_tensor<2>, by_tensor<1>),
        launcher("by_plane", variants(values<64, 32, 16, 8, 4>, []<int units> { return by_plane<units>; })),
        launcher("sum_rows", sum_rows),
        launcher("scaled_sum", scaled_sum),
        launcher("running_sums", running_sums),
        launcher("by_slice", by_slice));
}
