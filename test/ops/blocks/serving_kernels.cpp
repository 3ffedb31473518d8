// A user's fns in the blocks that serve a language model.
#include <cubex/generate.hpp>
#include <cubex/kernels.hpp>

using namespace cubex::kernels;

namespace {

// ALiBi, and an additive mask.
constexpr auto biased = fn([](auto score, auto query, auto key, auto head, auto, auto, auto bias) {
    return score - cast<f32>(query - key) / cast<f32>(16_c << head) + bias[key];
});
// Each document sees only itself, and the first four tokens.
constexpr auto in_document =
    fn([](auto query, auto key, auto, auto documents) { return key < 4_c || documents[query] == documents[key]; });
constexpr auto attend = paged_attention<bf16, bf16, 64, In<"documents", u32>, In<"bias", f32>>(biased, in_document);

// Blocks of an f16 scale and 64 ternary weights of two bits.
constexpr auto ternary = weight_format<{.weights = 64, .bytes = 18, .run = 64}>(fn([](auto word, auto i) {
    auto bit = 16_c + 2_c * i;
    return scaled_field(word(bit / 32_c), bit % 32_c, 2_c, 1_c, bit_cast<f16>(cast<u16>(word(0_c))));
}));
constexpr auto shifted = fn([](auto sum, auto row, auto result) { return sum + cast<f32>(row) - cast<f32>(result); });

constexpr auto by_size = fn([](auto x) { return cast<u16>(abs(x)); });

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("attend", attend),
                           launcher("pack", pack_weights()),
                           launcher("ternary", weight_matmul<f16>(ternary, shifted, maximum)),
                           launcher("largest", top_k<i16, u32>(by_size)));
}
