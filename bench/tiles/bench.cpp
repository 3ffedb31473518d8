// The lessons' tile kernels beside cuBLAS, cuDNN, FlashAttention-2, Triton and OpenBLAS.
#include <dlfcn.h>

#include "products/problems.hpp"
#include "tiled.cubex.hpp"

namespace {

using namespace bench;
using namespace cubex;
using State = benchmark::State;
using Suits = bool (*)(const Device&);

double unchanged(double sum, std::size_t) { return sum; }

void compare_bytes(State& state, std::size_t bytes, const Contender& ours, const char* name,
                   const std::string& request) {
    const std::optional<Contender> other = peer::torch(request);
    if (!other) return state.SkipWithMessage(std::string("there is no ") + name);
    state.SetLabel(name);
    race(state, 1e-9 * static_cast<double>(bytes), "GB/s", ours, {*other});
}

void vector_sum(State& state, const Device& device) {
    const Shape shape{65536, 1024};
    const Matrix<f32> x(device, shape, -1, 1, 1);
    const Matrix<f32> y(device, shape, -1, 1, 2);
    const Matrix<f32> sum(device, shape);
    const auto run = [&] { tiled::sum(device.stream(), x.flat(), y.flat(), sum.flat()); };
    run();
    Numbers expected = x.last_line(device);
    std::ranges::transform(expected, y.last_line(device), expected.begin(), std::plus{});
    if (!agree(state, sum.last_line(device), expected, tolerance<f32>)) return;
    compare_bytes(state, 12 * shape.size(), on(device, run), "PyTorch", "add f32 65536 1024");
}

void layernorm(State& state, const Device& device) {
    const Shape shape{32768, 4096};
    const Matrix<bf16> x(device, shape, -4, 4, 1);
    const Matrix<bf16> weight(device, {1, shape.columns}, 0.5, 2, 2);
    const Matrix<bf16> bias(device, {1, shape.columns}, -1, 1, 3);
    const Matrix<bf16> y(device, shape);
    const auto run = [&] { tiled::normalise(device.stream(), x.whole(), weight.flat(), bias.flat(), y.whole()); };
    run();
    Numbers row = x.last_line(device);
    const Numbers weights = weight.last_line(device);
    const Numbers biases = bias.last_line(device);
    double mean = 0;
    double variance = 0;
    for (const double value : row) mean += value / 4096;
    for (const double value : row) variance += (value - mean) * (value - mean) / 4096;
    for (std::size_t i = 0; i < row.size(); ++i)
        row[i] = (row[i] - mean) / std::sqrt(variance + 1e-5) * weights[i] + biases[i];
    if (!agree(state, y.last_line(device), row, tolerance<bf16>)) return;
    compare_bytes(state, 4 * shape.size(), on(device, run), "Triton", "triton_layernorm bf16 32768 4096");
}

void cross_entropy(State& state, const Device& device) {
    const Shape shape{8192, 32768};
    constexpr u32 label = 7;
    const Matrix<bf16> logits(device, shape, -4, 4);
    const Buffer<u32> labels = device.upload(std::vector<u32>(shape.rows, label));
    const Matrix<f32> loss(device, {shape.rows, 1});
    const Matrix<bf16> gradient(device, shape);
    const auto run = [&] { tiled::loss(device.stream(), logits.whole(), labels, loss.flat(), gradient.whole()); };
    run();
    Numbers row = logits.last_line(device);
    double total = 0;
    for (const double value : row) total += std::exp(value);
    if (!agree(state, loss.last_line(device), {std::log(total) - row[label]}, tolerance<f32>)) return;
    for (double& value : row) value = std::exp(value) / total;
    row[label] -= 1;
    if (!agree(state, gradient.last_line(device), row, tolerance<bf16>, 1e4)) return;
    compare_bytes(state, 4 * shape.size(), on(device, run), "Triton", "triton_cross_entropy bf16 8192 32768");
}

void tile_matmul(const std::string& kind, Sizes sizes, Suits suits, decltype(&tiled::multiply) launch) {
    const std::string layout{sizes.a_by_columns ? 't' : 'n', sizes.b_by_columns ? 't' : 'n'};
    const std::string side = std::to_string(sizes.rows);
    const Registered added(
        "tiles/matmul/" + kind + '/' + layout + '/' + side,
        suits,
        [=](State& state, const Device& device) {
            const Product<bf16> own(device, sizes);
            const auto run = [&] { launch(device.stream(), own.left(), own.right(), own.c.whole()); };
            run();
            if (!own.is_right(state, tolerance<bf16>, unchanged)) return;
            if (kind == "triton")
                return compare(state,
                               sizes.teraflops(),
                               on(device, run),
                               "Triton",
                               peer::torch("triton_matmul bf16 " + side + ' ' + side));
            const Product<bf16> theirs = is_first_cuda_gpu(device) ? own : Product<bf16>(Device::open("cuda"), sizes);
            compare(state, sizes.teraflops(), on(device, run), "cuBLAS", theirs.by_cublas());
        });
}

void matmul_without_matrices(State& state, const Device& device) {
    const Product<f16> narrow(device, {4096, 4096, 4096});
    const Product<f32> wide(device, narrow.sizes);
    const auto run = [&] { tiled::multiply_f16(device.stream(), narrow.left(), narrow.right(), narrow.c.whole()); };
    const auto other = [&] { tiled::multiply_f32(device.stream(), wide.left(), wide.right(), wide.c.whole()); };
    run();
    if (!narrow.is_right(state, tolerance<f16>, unchanged)) return;
    compare(state, narrow.sizes.teraflops(), on(device, run), "the same in f32", on(device, other));
}

void matmul_on_cpu(State& state, const Device& device) {
    constexpr int side = 2048;
    constexpr int by_rows = 101;
    constexpr int as_it_is = 111;
    using Sgemm =
        void (*)(int, int, int, int, int, int, float, const float*, int, const float*, int, float, float*, int);
    static void* const library = dlopen("libopenblas.so.0", RTLD_LAZY);
    if (library == nullptr) return state.SkipWithMessage("there is no OpenBLAS");
    const auto sgemm = reinterpret_cast<Sgemm>(dlsym(library, "cblas_sgemm"));

    const Product<f32> own(device, {side, side, side});
    const auto run = [&] { tiled::multiply_f32(device.stream(), own.left(), own.right(), own.c.whole()); };
    run();
    if (!own.is_right(state, tolerance<f32>, unchanged)) return;
    const std::vector<f32> a = own.a.flat().download();
    const std::vector<f32> b = own.b.flat().download();
    std::vector<f32> c(a.size());
    const auto other = [&] {
        sgemm(by_rows, as_it_is, as_it_is, side, side, side, 1, a.data(), side, b.data(), side, 0, c.data(), side);
    };
    // Its threads spin for a while after a call, and would take the cores of a short batch that followed.
    state.SetLabel("OpenBLAS");
    race(state, 1e3 * own.sizes.teraflops(), "GFLOP/s", on(device, run), {{other, [] {}}}, {.batch_seconds = 1});
}

struct Rival {
    const char* kind;
    const char* label;
    const char* request;
};

void tile_attention(Rival rival, std::size_t size, bool causal, Suits suits, decltype(&tiled::attend_64) launch) {
    const std::string name = rival.kind + std::string(causal ? "/causal/" : "/full/") + std::to_string(size);
    const Registered added("tiles/attention/" + name, suits, [=](State& state, const Device& device) {
        const Attention x(device, size, causal);
        const auto heads = [=](const Matrix<bf16>& all) { return tensor(all.flat(), {128, Attention::length, size}); };
        const float scale = 1 / std::sqrt(static_cast<float>(size));
        const auto run = [&] {
            launch(device.stream(), heads(x.q), heads(x.k), heads(x.v), scale, causal, heads(x.output));
        };
        run();
        if (x.is_right(state)) compare(state, x.teraflops(), on(device, run), rival.label, x.by_torch(rival.request));
    });
}

[[maybe_unused]] const bool registered = [] {
    const Registered sum("tiles/vector_sum", is_first_cuda_card, vector_sum);
    const Registered norm("tiles/layernorm", is_first_cuda_card, layernorm);
    const Registered loss("tiles/cross_entropy", is_first_cuda_card, cross_entropy);
    for (const std::size_t side : {4096U, 8192U}) {
        for (const unsigned turned : {0U, 1U, 2U, 3U})
            tile_matmul("cublas",
                        {side, side, side, turned % 2 == 1, turned / 2 == 1},
                        is_first_cuda_card,
                        tiled::multiply);
        tile_matmul("triton", {side, side, side}, is_first_cuda_gpu, tiled::multiply);
        tile_matmul("no_hopper", {side, side, side}, is_first_cuda_gpu, tiled::multiply_in_warps);
    }
    const Registered plain(
        "tiles/matmul/no_tensor_cores",
        [](const Device& device) { return device.backend() == Backend::vulkan && is_gpu(device); },
        matmul_without_matrices);
    const Registered cpu(
        "tiles/matmul/openblas",
        [](const Device& device) { return device.backend() == Backend::cpu; },
        matmul_on_cpu,
        5);
    for (const std::size_t size : {128U, 64U}) {
        const auto best = size == 64 ? tiled::attend_64 : tiled::attend_128;
        const auto in_warps = size == 64 ? tiled::attend_64_in_warps : tiled::attend_128_in_warps;
        for (const bool causal : {false, true}) {
            tile_attention({"cudnn", "cuDNN", "attention"}, size, causal, is_first_cuda_card, best);
            tile_attention({"triton", "Triton", "triton_attention"}, size, causal, is_first_cuda_gpu, best);
            tile_attention({"no_hopper", "FlashAttention-2", "flash"}, size, causal, is_first_cuda_gpu, in_warps);
        }
    }
    return true;
}();

}  // namespace
