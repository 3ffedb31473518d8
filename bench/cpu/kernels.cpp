#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

constexpr auto saxpy = kernel([](Scalar<"a", f32> a, In<"x", f32> x, Out<"y", f32> y) {
    return over(y.len(), [=](auto i) { return y[i] += a * x[i]; });
});

// Each cube sums one run of the values.
constexpr auto sum_runs = kernel(cube<256>, [](In<"values", f32> values, Out<"sums", f32> sums) {
    return over_cubes(sums.len(), [=](auto run) {
        auto length = div_ceil(values.len(), sums.len());
        return let(values.slice(run * length, (run + 1_c) * length), var<f32>(0_c), [=](auto own, auto total) {
            return block(for_(range(unit_pos, own.len(), cube_dim), [=](auto i) { return total += own[i]; }),
                         total = cube_sum(total),
                         if_(unit_pos == 0_c, sums[run] = total));
        });
    });
});

constexpr auto sum = steps([](In<"values", f32> values, Out<"result", f32> result) {
    return let(scratch<f32>(8_c * device_cores),
               [=](auto sums) { return block(launch(sum_runs, values, sums), launch(sum_runs, sums, result)); });
});

int main(int argc, char** argv) { return cubex::generate(argc, argv, launcher("saxpy", saxpy), launcher("sum", sum)); }
