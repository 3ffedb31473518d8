// What a user would build from the blocks.
#include <cubex/generate.hpp>
#include <cubex/kernels/elementwise.hpp>
#include <cubex/kernels/matmul.hpp>
#include <cubex/kernels/reduce.hpp>

using namespace cubex::kernels;

// GELU by way of tanh, as GPT-2 has it. The device's own tanh has more digits than a bf16.
constexpr auto bias_and_gelu = fn([](auto sum, auto /*row*/, auto column, auto /*batch*/, auto bias) {
    Let<"x", f32> x;
    auto half = 0.5_c * x;
    auto gelu = half * fast::tanh(x * (0.7978845608_c + 0.0356774081_c * (x * x))) + half;
    return block(x = sum + cast<f32>(bias[column]), cast<bf16>(gelu));
});

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("fused", matmul<bf16, 2, In<"bias", bf16>>(bias_and_gelu)),
                           launcher("add", map_tensors<4, f32, f32>(plus)),
                           launcher("sum", reduce<f32, 4>(0_c, plus)),
                           launcher("portable", portable_matmul<f16, 2>()));
}
