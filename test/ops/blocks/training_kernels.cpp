// Backward blocks with a user's own fns.
#include <cubex/generate.hpp>
#include <cubex/kernels/training.hpp>

using namespace cubex::kernels;

using Weights = Learned<In<"weights", f32>, Out<"weights_gradient", f32>>;

constexpr auto gated = fn([](auto x, auto count, auto gate) { return x * cast<f32>(count) * sin(gate); });

constexpr auto weighted_square = fn([](auto x, auto index, auto weights) { return x * x * weights[index]; });
constexpr auto root_of_mean = fn([](auto total, auto count) { return sqrt(total / cast<f32>(count)); });

constexpr auto biased_tanh =
    fn([](auto sum, auto, auto column, auto, auto weights) { return tanh(sum + weights[column]); });

// A key that is further away than there are weights has no bias.
constexpr auto by_distance =
    fn([](auto score, auto query, auto key, auto, auto, auto weights) { return score + weights[query - key]; });
constexpr auto no_third = fn([](auto, auto key) { return key % 3_c != 2_c; });

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("through_map", map_backward<f32, i32, f32>(gated)),
                           launcher("through_tensors", map_tensors_backward<2, f32, i32, f32>(gated)),
                           launcher("through_sum", sum_backward<f32, 2, Weights>(weighted_square, root_of_mean)),
                           launcher("through_product", matmul_backward<f32, 3, Weights>(biased_tanh)),
                           launcher("attend", attention_forward<f16, 64, In<"weights", f32>>(by_distance, no_third)),
                           launcher("through_attention", attention_backward<f16, 64, Weights>(by_distance, no_third)));
}
