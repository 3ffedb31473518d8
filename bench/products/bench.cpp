// Matmul beside cuBLAS, and attention and convolution beside cuDNN.
#include <cmath>

#include "products.cubex.hpp"
#include "products/problems.hpp"

namespace {

using namespace bench;
using namespace cubex;
using State = benchmark::State;

template <class T>
void matmul(const std::string& kind, Sizes sizes, ops::Precision precision = ops::Precision::full,
            bool portable = false) {
    const Registered added(
        "products/matmul/" + kind + '/' + sizes.name(),
        portable ? is_first_cuda_card : is_first_cuda_gpu,
        [=](State& state, const Device& device) {
            const Product<T> own(device, sizes);
            const auto run = [&] {
                if constexpr (std::is_same_v<T, f16>) {
                    if (portable) return products::portable(device.stream(), own.a.whole(), own.right(), own.c.whole());
                }
                ops::matmul(device.stream(), own.a.whole(), own.right(), own.c.whole(), precision);
            };
            run();
            if (!own.is_right(state,
                              precision == ops::Precision::tf32 ? 5e-2 : tolerance<T>,
                              [](double sum, std::size_t) { return sum; }))
                return;
            const Product<T> theirs = is_first_cuda_gpu(device) ? own : Product<T>(Device::open("cuda"), sizes);
            compare(state, sizes.teraflops(), on(device, run), "cuBLAS", theirs.by_cublas(precision));
        });
}

void fused(State& state, const Device& device) {
    const Product<bf16> x(device, {4096, 4096, 4096});
    const Matrix<bf16> bias(device, {1, x.sizes.columns}, -1, 1, 3);
    const auto run = [&] { products::fused(device.stream(), x.a.whole(), x.right(), x.c.whole(), bias.flat()); };
    run();
    const Numbers added = bias.last_line(device);
    const auto finish = [&](double sum, std::size_t i) {
        const double v = sum + added[i];
        return v / 2 * (1 + std::tanh(0.7978845608 * (v + 0.044715 * v * v * v)));
    };
    if (!x.is_right(state, tolerance<bf16>, finish)) return;
    compare(state, x.sizes.teraflops(), on(device, run), "three calls", peer::torch("bias_gelu bf16 4096 4096"));
}

void attention(std::size_t size, bool causal) {
    const std::string kind = causal ? "causal" : "full";
    const Registered added("products/attention/" + kind + '/' + std::to_string(size),
                           is_first_cuda_card,
                           [=](State& state, const Device& device) {
                               const Attention x(device, size, causal);
                               const auto heads = [=](const Matrix<bf16>& all) {
                                   return tensor(all.flat(), {4, 32, Attention::length, size});
                               };
                               const auto run = [&] {
                                   ops::attention(device.stream(),
                                                  heads(x.q),
                                                  heads(x.k),
                                                  heads(x.v),
                                                  heads(x.output),
                                                  {.causal = causal});
                               };
                               run();
                               if (x.is_right(state))
                                   compare(state, x.teraflops(), on(device, run), "cuDNN", x.by_torch("attention"));
                           });
}

// Of 3 x 3 taps with a padding of 1, on 256 images.
void conv(std::size_t side, std::size_t channels) {
    const std::string sizes = std::to_string(side) + ' ' + std::to_string(channels);
    const Registered added(
        "products/conv2d/" + Shape{side, side}.name() + 'x' + std::to_string(channels),
        is_first_cuda_gpu,
        [=](State& state, const Device& device) {
            const Shape shape{256 * side * side, channels};
            const Matrix<bf16> input(device, shape, -1, 1, 1);
            const Matrix<bf16> filter(device, {channels, 9 * channels}, -1, 1, 2);
            const Matrix<bf16> output(device, shape);
            const auto run = [&] {
                ops::conv2d(
                    device.stream(),
                    tensor(input.flat(), {256, side, side, channels}),
                    tensor(filter.flat(), {3, 3, channels, channels}, {3 * channels, channels, 1, 9 * channels}),
                    tensor(output.flat(), {256, side, side, channels}),
                    {.padding = {1, 1}});
            };
            run();

            // The last pixel has four taps in the image.
            const Numbers weights = filter.part(0, filter.flat().size());
            Numbers expected(channels);
            for (const std::size_t tap : {0U, 1U, 3U, 4U}) {
                const Numbers pixel =
                    input.part((shape.rows - 2 - side + tap / 3 * side + tap % 3) * channels, channels);
                for (std::size_t i = 0; i < channels * channels; ++i)
                    expected[i / channels] +=
                        pixel[i % channels] * weights[(i / channels * 9 + tap) * channels + i % channels];
            }
            if (!agree(state, output.last_line(device), expected, tolerance<bf16>)) return;
            compare(state,
                    18e-12 * static_cast<double>(shape.size() * channels),
                    on(device, run),
                    "cuDNN",
                    peer::torch("conv2d bf16 " + sizes));
        });
}

[[maybe_unused]] const bool registered = [] {
    constexpr Sizes square{4096, 4096, 4096};
    for (const Sizes sizes : {square, Sizes{8192, 8192, 8192}, Sizes{4096, 11008, 4096}}) {
        matmul<bf16>("bf16", sizes);
        matmul<f16>("f16", sizes);
    }
    for (const Sizes sizes : {Sizes{1024, 1024, 1024}, Sizes{16, 4096, 4096}, Sizes{4097, 4093, 4099}})
        matmul<bf16>("bf16", sizes);
    matmul<f32>("f32", square);
    matmul<f32>("f32", {1, 8192, 8192});
    matmul<f32>("f32_transposed", {1, 8192, 8192, true});
    matmul<f16>("portable", {1, 8192, 8192}, ops::Precision::full, true);
    matmul<f32>("tf32", {4096, 4096, 4096, true}, ops::Precision::tf32);
    matmul<f16>("portable", square, ops::Precision::full, true);
    const Registered added("products/matmul/bias_gelu/" + square.name(), is_first_cuda_gpu, fused);
    for (const std::size_t size : {128U, 64U}) {
        for (const bool causal : {false, true}) attention(size, causal);
    }
    conv(56, 64);
    conv(14, 256);
    return true;
}();

}  // namespace
