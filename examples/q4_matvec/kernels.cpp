// A matrix-vector product (GEMV) whose matrix is quantised to 4 bits, in the blocks of a GGUF file.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

#include "q4_matvec/block.hpp"

using namespace cubex::lang;

constexpr auto scale = member<&BlockQ4::scale>;
constexpr auto nibbles = member<&BlockQ4::nibbles>;

// A u8 is not promoted to int, so the cast comes before the subtraction.
constexpr auto centred = fn([](auto nibble) { return cast<f32>(nibble) - 8_c; });

// A cube takes a row, and each of its units some of the row's blocks.
constexpr auto matvec = kernel(cube<64>, [](InTensor<"weights", BlockQ4, 2> weights, In<"x", f32> x, Out<"y", f32> y) {
    Let<"row", usize> row;
    Let<"b", usize> b;
    Let<"j", usize> j;
    Let<"packed", BlockQ4> packed;
    Var<"partial", f32> partial;
    Var<"sum", f32> sum;
    return over_cubes(row, weights.shape(0_c),
        var(sum = 0_c),
        for_(b, range(unit_pos, weights.shape(1_c), cube_dim),
            packed = weights(row, b),
            var(partial = 0_c),
            unroll(j, range(16_c),
                partial += centred(packed[nibbles][j] & 0xF_c) * x[32_c * b + j],
                partial += centred(packed[nibbles][j] >> 4_c) * x[32_c * b + j + 16_c]),
            sum += cast<f32>(packed[scale]) * partial),
        sum = cube_sum(sum),
        if_(unit_pos == 0_c, y[row] = sum));
});

int main(int argc, char** argv) {
    return cubex::generate(argc, argv,
        host_type<BlockQ4, "BlockQ4", "q4_matvec/block.hpp">,
        launcher("matvec", matvec));
}
