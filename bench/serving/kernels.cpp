// A user's mask, and the peer of a product that is bound by memory, which only reads the weights.
#include <cubex/generate.hpp>
#include <cubex/kernels/attention.hpp>

using namespace cubex::kernels;

constexpr auto in_document =
    fn([](auto query, auto key, auto, auto documents) { return documents[query] == documents[key]; });
constexpr auto attend = paged_attention<bf16, bf16, 128, In<"documents", u32>>(same, in_document);

// The store keeps the loads, and hardly ever happens.
constexpr auto read_all = kernel([](In<"words", Line<u32, 4>> words, Out<"sign", u32> sign) {
    Let<"part", usize> part;
    Let<"i", usize> i;
    Var<"all", Line<u32, 4>> all;
    return over_cubes(part,
                      div_ceil(words.len(), 1024_c),
                      var(all = 0_c),
                      unroll(i, range(4_c), all ^= words[part * 1024_c + i * 256_c + unit_pos]),
                      if_(lane_sum(all) == 0x1234'5678_c, sign[0_c] = 1_c));
});

int main(int argc, char** argv) {
    return cubex::generate(argc, argv, launcher("read_all", early_launch(read_all)), launcher("in_documents", attend));
}
