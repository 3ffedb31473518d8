// Reductions and scans over a cube.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

// This unit's place in one of the rows of `y`, which are each as long as `x`.
template <class Y, class X, class N> constexpr auto row(Y y, X x, N number) {
    return y[number * x.len() + absolute_pos];
}

template <class T>
constexpr auto numbers = [](In<"x", T> x, Out<"y", T> y) {
    auto v = x[absolute_pos];
    return block(row(y, x, 0_c) = cube_sum(v),
                 row(y, x, 1_c) = cube_min(v),
                 row(y, x, 2_c) = cube_max(v),
                 row(y, x, 3_c) = cube_inclusive_sum(v),
                 row(y, x, 4_c) = cube_exclusive_sum(v),
                 row(y, x, 5_c) = cube_prod(select(unit_pos % 100_c == 2_c, v, 1_c)));
};

// A line is the map x -> a * x + b, and this is one map followed by another.
constexpr auto then = fn([](auto f, auto g) { return line(f[0_c] * g[0_c], f[1_c] * g[0_c] + g[1_c]); });

constexpr auto maps = kernel([](In<"x", Line<u32, 2>> x, Out<"y", Line<u32, 2>> y) {
    auto f = x[unit_pos];
    return block(row(y, x, 0_c) = cube_reduce(f, then),
                 row(y, x, 1_c) = cube_inclusive_scan(f, then),
                 row(y, x, 2_c) = cube_exclusive_scan(f, line(1_c, 0_c), then));
});

constexpr auto repeated = kernel(cube<16, 5>, [](Scalar<"turns", u32> turns, Out<"x", u32> x) {
    return for_(range(turns), [=](auto) { return x[unit_pos] += cube_sum(x[unit_pos]); });
});

constexpr auto halves =
    kernel(cube<256>, [](In<"x", f16> x, Out<"y", f16> y) { return y[unit_pos] = cube_sum(x[unit_pos]); });

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("numbers", kernel(numbers<i32>), kernel(numbers<f32>), wide_indices(kernel(numbers<i64>))),
        launcher("in_48", kernel(cube<48>, numbers<f32>)),
        launcher("in_256", kernel(cube<256>, numbers<f32>)),
        launcher("maps", maps),
        launcher("repeated", repeated),
        launcher("halves", halves));
}
