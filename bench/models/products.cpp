// The matrix products of models, forward and backward.
#include <cmath>

#include "models/layer.hpp"
#include "products.cubex.hpp"

namespace bench {
namespace {

using namespace cubex;

// `nt` is x @ W.T, `nn` its gradient for x, and `tn` that for W.
struct Gemm {
    const char* model;
    std::size_t rows, columns, depth;
    std::string layouts = "nt";
    std::size_t batch = 1;
};

enum class How : u8 { plain, tf32, adding, bias_gelu };

template <class T, class Result> Run product(const Device& device, std::size_t copies, const Gemm& n, How how) {
    const Copies<T> a(device, n.batch * n.rows * n.depth, 1, 1);
    const Copies<T> b(device, n.batch * n.depth * n.columns, copies, 2);
    const Copies<Result> c(device, n.batch * n.rows * n.columns);
    const Copies<bf16> bias(device, n.columns, 1, 3);
    if (how == How::adding) ops::fill(device.stream(), c[0], 1);
    const auto matrices = [=](auto view, std::size_t rows, std::size_t columns, char layout) {
        return tensor(view,
                      {n.batch, rows, columns},
                      {rows * columns, layout == 't' ? 1 : columns, layout == 't' ? rows : 1});
    };
    const auto left = matrices(a[0], n.rows, n.depth, n.layouts[0]);
    const auto right = [=](std::size_t copy) { return matrices(b[copy], n.depth, n.columns, n.layouts[1]); };
    const auto output = matrices(c[0], n.rows, n.columns, 'n');
    const auto call = [=](const Stream& stream, std::size_t copy) {
        if constexpr (std::is_same_v<T, bf16> && std::is_same_v<Result, bf16>) {
            if (how == How::bias_gelu)
                return products::fused(stream,
                                       tensor(a[0], {n.rows, n.depth}),
                                       tensor(b[copy], {n.depth, n.columns}, {1, n.depth}),
                                       tensor(c[0], {n.rows, n.columns}),
                                       bias[0]);
        }
        const auto precision = how == How::tf32 ? ops::Precision::tf32 : ops::Precision::full;
        (how == How::adding ? ops::matmul_add : ops::matmul)(stream, left, right(copy), output, precision);
    };
    // Of the last row's last columns.
    const auto is_right = [=](benchmark::State& state) {
        const std::size_t count = std::min<std::size_t>(n.columns, 8);
        const auto x = left.strides();
        const auto w = right(0).strides();
        const Numbers row = a.part((n.batch - 1) * x[0] + (n.rows - 1) * x[1], {1, 1, 1, n.depth}, {0, 0, 0, x[2]});
        const Numbers columns =
            b.part((n.batch - 1) * w[0] + (n.columns - count) * w[2], {1, 1, count, n.depth}, {0, 0, w[2], w[1]});
        Numbers expected =
            how == How::bias_gelu ? bias.part(n.columns - count, count) : Numbers(count, how == How::adding ? 1 : 0);
        for (std::size_t i = 0; i < columns.size(); ++i) expected[i / n.depth] += row[i % n.depth] * columns[i];
        if (how == How::bias_gelu) {
            for (double& v : expected) v *= (1 + std::tanh(0.7978845608 * (v + 0.044715 * v * v * v))) / 2;
        }
        const bool is_rough = how == How::tf32 || sizeof(T) < 4;
        return agree(state,
                     c.part(c[0].size() - count, count),
                     expected,
                     is_rough ? 8e-3 : 1e-4,
                     4 / std::sqrt(static_cast<double>(n.depth)));
    };
    return {call, is_right};
}

template <class T, class Result = T> void add_all(std::initializer_list<Gemm> all, How how = How::plain) {
    constexpr bool is_wide = sizeof(T) < 4 && std::is_same_v<Result, f32>;
    const std::string type = how == How::tf32 ? "tf32" : name_of<T>();
    for (const Gemm& n : all) {
        const bool is_fused = how == How::bias_gelu;
        const std::string family = is_fused                       ? "epilogue/"
                                   : n.rows <= 64 && n.batch == 1 ? "products/few_rows/"
                                                                  : "products/";
        const Extents sizes{n.rows, n.columns, n.depth};
        const auto flag = [](bool holds) { return std::size_t{holds ? 1U : 0U}; };
        const Extents numbers{n.batch,
                              n.rows,
                              n.columns,
                              n.depth,
                              flag(n.layouts[0] == 't'),
                              flag(n.layouts[1] == 't'),
                              flag(is_wide),
                              flag(how == How::adding)};
        const std::size_t weights = n.batch * n.depth * n.columns * sizeof(T);
        std::string name = family + n.model + '/';
        name += type;
        name += is_wide ? "_to_f32" : "";
        name += how == How::adding ? "_add/" : "/";
        name += (n.batch > 1 ? std::to_string(n.batch) + 'x' : "") + crossed(sizes) + '_' + n.layouts;
        add({.name = name,
             .kind = is_fused ? "bias_gelu" : "matmul",
             .type = type,
             .numbers = is_fused ? sizes : numbers,
             .copied_bytes = weights,
             .flops = 2 * static_cast<double>(n.batch * n.rows * n.columns * n.depth),
             .bytes = weights + n.batch * n.rows * (n.depth * sizeof(T) + n.columns * sizeof(Result)),
             .make = [=](const Device& device, std::size_t copies) {
                 return product<T, Result>(device, copies, n, how);
             }});
    }
}

[[maybe_unused]] const bool registered = [] {
    add_all<bf16>({{"llama", 1, 6144, 4096},
                   {"llama", 1, 4096, 14336},
                   {"llama", 8, 28672, 4096},
                   {"llama", 32, 4096, 14336},
                   {"llama", 64, 6144, 4096},
                   {"llama", 16, 128256, 4096},
                   {"llama", 160, 4096, 4096},
                   {"llama", 1000, 6144, 4096},
                   {"llama", 2500, 4096, 14336},
                   {"llama", 8192, 14336, 4096},
                   {"llama70b", 4, 10240, 8192},
                   {"llama70b", 300, 8192, 28672},
                   {"qwen", 1, 4608, 3584},
                   {"qwen", 12, 1152, 896},
                   {"qwen", 48, 18944, 3584},
                   {"qwen", 128, 3584, 18944},
                   {"qwen", 700, 8960, 1536},
                   {"qwen", 3000, 2048, 11008},
                   {"mixtral", 2048, 8, 4096},
                   {"mixtral", 20, 14336, 4096, "nt", 8},
                   {"mixtral", 500, 4096, 14336, "nt", 8},
                   {"vit", 197, 2304, 768},
                   {"vit", 6304, 3072, 768},
                   {"vit", 4112, 1024, 4096},
                   {"vit", 32, 1000, 768},
                   {"resnet", 25088, 512, 128},
                   {"resnet", 6272, 256, 1024},
                   {"gpt2", 4096, 50257, 768},
                   {"lora", 4096, 16, 4096},
                   {"lora", 4096, 4096, 16},
                   {"lora", 2048, 64, 3584},
                   {"lora_gradient", 16, 4096, 4096, "tn"},
                   {"llama_gradient", 4096, 4096, 6144, "nn"},
                   {"llama_gradient", 1024, 4096, 4096, "tn"},
                   {"bert_gradient", 4096, 768, 3072, "nn"},
                   {"bert_gradient", 768, 768, 32768, "tn"},
                   {"vit_gradient", 768, 3072, 6304, "tn"},
                   {"resnet_gradient", 128, 128, 262144, "tn"},
                   {"batched", 32, 32, 32, "nn", 8192},
                   {"batched", 64, 64, 64, "nn", 2048},
                   {"batched", 384, 384, 64, "nt", 192},
                   {"batched", 197, 64, 197, "nn", 384}});
    add_all<f16>({{"bert", 128, 3072, 768},
                  {"bert", 3072, 768, 768},
                  {"bert", 16384, 4096, 1024},
                  {"whisper", 1500, 3840, 1280},
                  {"whisper", 1500, 512, 2048},
                  {"whisper", 5, 1280, 5120},
                  {"unet", 16384, 320, 320},
                  {"unet", 2048, 5120, 640},
                  {"unet", 2048, 640, 2560},
                  {"unet", 154, 640, 2048}});
    add_all<bf16, f32>({{"llama_logits", 256, 32000, 4096}});
    add_all<bf16, f32>({{"bert_gradient", 3072, 768, 4096, "tn"}}, How::adding);
    add_all<bf16>({{"lora", 2048, 4096, 32}}, How::adding);
    add_all<e4m3, bf16>({{"llama", 16, 6144, 4096}, {"llama", 768, 14336, 4096}, {"square", 4096, 4096, 4096}});
    add_all<i8, i32>({{"llama", 32, 11008, 4096}, {"bert", 4096, 3072, 768}});
    add_all<f32>({{"gpt2", 1, 3072, 768, "nn"},
                  {"mlp", 64, 4096, 4096},
                  {"bert", 384, 768, 3072},
                  {"square", 1000, 1000, 1000, "nn"},
                  {"odd", 2047, 2049, 1023, "nn"},
                  {"gram", 512, 512, 20000, "tn"},
                  {"batched", 16, 16, 16, "nn", 16384}});
    add_all<f32>({{"bert", 2048, 3072, 768}, {"square", 3000, 3000, 3000, "nn"}, {"mlp", 100, 2048, 2048}}, How::tf32);
    add_all<f64>({{"square", 3072, 3072, 3072, "nn"},
                  {"square", 700, 700, 700, "nn"},
                  {"update", 4000, 4000, 256},
                  {"gram", 200, 200, 50000, "tn"}});
    add_all<bf16>({{"bert", 4096, 3072, 768}, {"whisper", 1500, 5120, 1280}, {"square", 4096, 4096, 4096}},
                  How::bias_gelu);
    return true;
}();

}  // namespace
}  // namespace bench
