#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

constexpr auto saxpy =
    kernel([](In<"x", f32> x, Out<"y", f32> y) { return over(y.len(), [=](auto i) { return y[i] += 2_c * x[i]; }); });

constexpr auto softmax = kernel(cube<256>, [](In<"x", f32> x, Out<"y", f32> y) {
    return over_cubes(y.len() / 1024_c, [=](auto row) {
        auto columns = range(row * 1024_c + unit_pos, row * 1024_c + 1024_c, cube_dim);
        return let(var(limits<f32>::neg_infinity), var<f32>(0_c), [=](auto peak, auto total) {
            return block(for_(columns, [=](auto c) { return peak = max(peak, x[c]); }),
                         peak = cube_max(peak),
                         for_(columns, [=](auto c) { return total += exp(x[c] - peak); }),
                         total = cube_sum(total),
                         for_(columns, [=](auto c) { return y[c] = exp(x[c] - peak) / total; }));
        });
    });
});

// The square of a matrix of 128 by 128, through tiles of shared memory.
constexpr auto matmul = kernel(cube<16, 16>, [](In<"x", f32> x, Out<"y", f32> y) {
    return over_cubes(8_c, 8_c, [=](auto, auto) {
        return let(shared<f32, 16, 16>, shared<f32, 16, 16>, var<f32>(0_c), [=](auto a, auto b, auto sum) {
            const auto through_tiles = [=](auto first) {
                return block(a(unit_pos_y, unit_pos_x) = x[absolute_pos_y * 128_c + first + unit_pos_x],
                             b(unit_pos_y, unit_pos_x) = x[(first + unit_pos_y) * 128_c + absolute_pos_x],
                             sync_cube,
                             for_(range(16_c), [=](auto k) { return sum += a(unit_pos_y, k) * b(k, unit_pos_x); }),
                             sync_cube);
            };
            return block(for_(range(0_c, 128_c, 16_c), through_tiles), y[absolute_pos] = sum);
        });
    });
});

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("saxpy", saxpy),
                           launcher("softmax", softmax),
                           launcher("matmul", matmul));
}
