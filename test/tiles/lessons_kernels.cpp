// The lessons' kernels, in small tiles, and with each schedule that leads to another form.
#include <cubex/generate.hpp>

#include "tiles/1_vector_sum.hpp"
#include "tiles/2_layernorm.hpp"
#include "tiles/3_cross_entropy.hpp"
#include "tiles/4_matmul.hpp"
#include "tiles/5_attention.hpp"

using namespace lessons;

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("sum", vector_sum<f32, 512>),
        launcher("normalise", layernorm<f32, 512>),
        launcher("loss", cross_entropy<f32, 512>),
        launcher("multiply", matmul<f16, 128, 128, 32, Schedule{.stages = 3, .cluster = 2, .band = 4}>),
        launcher("multiply_in_warps",
                 only_for<target::cuda>(matmul<f16, 32, 64, 32, Schedule{.persistent = true, .hopper = false}>)),
        launcher("attend", attention<f16, 32, 128, 32>),
        launcher("attend_in_warps", only_for<target::cuda>(attention<f16, 32, 64, 32, Schedule{.hopper = false}>)));
}
