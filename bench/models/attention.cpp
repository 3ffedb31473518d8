// The attention of models: prompts, decoding and images.
#include <cmath>

#include "models/layer.hpp"
#include "products/attended.hpp"

namespace bench {
namespace {

using namespace cubex;

struct Heads {
    const char* model;
    std::size_t batch, heads, key_heads, queries, keys, size;
    bool causal = false;
};

template <class T> Run attend(const Device& device, std::size_t copies, const Heads& n) {
    const std::array of_queries{n.batch, n.heads, n.queries, n.size};
    const std::array of_keys{n.batch, n.key_heads, n.keys, n.size};
    const std::size_t of_head = n.keys * n.size;
    const Copies<T> q(device, n.batch * n.heads * n.queries * n.size, 1, 1);
    const Copies<T> k(device, n.batch * n.key_heads * of_head, copies, 2);
    const Copies<T> v(device, k[0].size(), copies, 3);
    const Copies<T> output(device, q[0].size());
    const auto call = [=](const Stream& stream, std::size_t copy) {
        ops::attention(stream,
                       tensor(q[0], of_queries),
                       tensor(k[copy], of_keys),
                       tensor(v[copy], of_keys),
                       tensor(output[0], of_queries),
                       {.causal = n.causal});
    };
    const auto is_right = [=](benchmark::State& state) {
        const std::size_t last = q[0].size() - n.size;
        const Numbers expected = attended(q.part(last, n.size),
                                          k.part(k[0].size() - of_head, of_head),
                                          v.part(k[0].size() - of_head, of_head));
        return agree(state, output.part(last, n.size), expected, 0.02, std::sqrt(static_cast<double>(n.keys)));
    };
    return {call, is_right};
}

template <class T> void add_attention(std::initializer_list<Heads> all) {
    for (const Heads& n : all) {
        const bool decodes = n.queries <= 8;
        const std::size_t cache = 2 * n.batch * n.key_heads * n.keys * n.size * sizeof(T);
        const std::size_t queries = n.batch * n.heads * n.queries * n.size;
        const std::size_t seen = n.keys - (n.causal ? n.queries / 2 : 0);
        add({.name = std::string(decodes ? "attention/decode/" : "attention/") + n.model + '/' + name_of<T>() + '/' +
                     crossed({n.batch, n.heads, n.key_heads, n.queries, n.keys, n.size}),
             .kind = "attention",
             .type = name_of<T>(),
             .numbers = {n.batch, n.heads, n.key_heads, n.queries, n.keys, n.size, n.causal ? 1U : 0U},
             .copied_bytes = cache,
             .flops = decodes ? 0 : 4 * static_cast<double>(queries * seen),
             .bytes = cache + 2 * queries * sizeof(T),
             .make = [=](const Device& device, std::size_t copies) { return attend<T>(device, copies, n); }});
    }
}

[[maybe_unused]] const bool has_attention = [] {
    add_attention<bf16>({{"llama", 1, 32, 8, 1, 8192, 128},
                         {"llama", 64, 32, 8, 1, 2048, 128},
                         {"llama", 12, 32, 8, 1, 3000, 128},
                         {"llama", 4, 32, 8, 4, 6000, 128, true},
                         {"llama1b", 24, 32, 8, 1, 4000, 64},
                         {"llama2", 8, 32, 32, 1, 2000, 128},
                         {"llama70b", 1, 64, 8, 1, 65536, 128},
                         {"qwen", 100, 28, 4, 1, 700, 128},
                         {"falcon", 64, 32, 1, 1, 2048, 128},
                         {"gemma", 16, 16, 8, 1, 2500, 256},
                         {"llama", 1, 32, 8, 300, 300, 128, true},
                         {"llama", 1, 32, 8, 3000, 3000, 128, true},
                         {"llama", 1, 32, 8, 8192, 8192, 128, true},
                         {"llama", 2, 32, 8, 256, 4096, 128, true},
                         {"qwen", 8, 14, 2, 1000, 1000, 64, true},
                         {"phi", 2, 32, 32, 1536, 1536, 96, true},
                         {"gemma", 2, 16, 8, 2048, 2048, 256, true},
                         {"vit", 32, 12, 12, 197, 197, 64},
                         {"siglip", 8, 16, 16, 729, 729, 72}});
    add_attention<f16>({{"whisper", 8, 20, 20, 1, 1500, 64},
                        {"whisper", 2, 20, 20, 1500, 1500, 64},
                        {"bert", 16, 12, 12, 384, 384, 64},
                        {"swin", 256, 6, 6, 49, 49, 32},
                        {"unet", 2, 8, 8, 4096, 4096, 40},
                        {"unet", 2, 20, 20, 1024, 77, 64},
                        {"unet", 4, 8, 8, 256, 256, 160}});
    return true;
}();

}  // namespace
}  // namespace bench
