// The lessons' kernels, each with the schedule that suits a target.
#include <cubex/generate.hpp>

#include "tiles/1_vector_sum.hpp"
#include "tiles/2_layernorm.hpp"
#include "tiles/3_cross_entropy.hpp"
#include "tiles/4_matmul.hpp"
#include "tiles/5_attention.hpp"

using namespace lessons;

constexpr auto for_cuda(auto k) { return only_for<target::cuda>(k); }
constexpr auto for_vulkan(auto k) { return only_for<target::vulkan>(k); }
constexpr auto for_gpus(auto k) { return only_for<target::cuda, target::vulkan>(k); }

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("sum", for_gpus(vector_sum<f32>)),
        launcher("normalise", for_gpus(layernorm<bf16, 4096, Schedule{.units = 128}>)),
        launcher("loss", for_gpus(cross_entropy<bf16, 16384>)),
        launcher("multiply",
                 variants(for_cuda(matmul<bf16, 128, 256, 64>),
                          for_vulkan(matmul<bf16, 128, 128, 64, Schedule{.band = 4}>))),
        launcher("multiply_in_warps",
                 for_cuda(matmul<bf16, 128, 256, 64, Schedule{.stages = 4, .band = 8, .hopper = false}>)),
        launcher("multiply_f16", for_vulkan(matmul<f16, 128, 128, 16, Schedule{.tensor_cores = false}>)),
        launcher("multiply_f32",
                 variants(for_vulkan(matmul<f32, 128, 128, 16>), only_for<target::cpu>(matmul<f32, 256, 256, 128>))),
        launcher("attend_64",
                 variants(for_cuda(attention<bf16, 64, 192, 128>), for_vulkan(attention<bf16, 64, 64, 64>))),
        launcher("attend_128",
                 variants(for_cuda(attention<bf16, 128, 128, 128>), for_vulkan(attention<bf16, 128, 64, 64>))),
        launcher("attend_64_in_warps", for_cuda(attention<bf16, 64, 128, 64, Schedule{.hopper = false}>)),
        launcher("attend_128_in_warps", for_cuda(attention<bf16, 128, 128, 128, Schedule{.hopper = false}>)));
}
