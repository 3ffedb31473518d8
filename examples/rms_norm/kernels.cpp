// This program runs during the build, and compiles the kernel. A cube takes a row.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

constexpr auto rms_norm = kernel(cube<256>, [](InTensor<"x", f32, 2> x, OutTensor<"y", f32, 2> y) {
    Let<"row", usize> row;
    Let<"c", usize> c;
    Var<"mean_square", f32> mean_square;
    auto columns = range(unit_pos, x.shape(1_c), cube_dim);
    return over_cubes(row, x.shape(0_c),
        var(mean_square = 0_c),
        for_(c, columns, mean_square += x(row, c) * x(row, c)),
        mean_square = cube_sum(mean_square) / cast<f32>(x.shape(1_c)),
        for_(c, columns, y(row, c) = x(row, c) * rsqrt(mean_square + 1e-6_c)));
});

int main(int argc, char** argv) { return cubex::generate(argc, argv, launcher("rms_norm", rms_norm)); }
