// Matmul beside cuBLAS, and attention and convolution beside cuDNN.
#include <cmath>
#include <cubex/interop/cuda.hpp>

#include "ops/matrix.hpp"
#include "ops/torch_peer.hpp"
#include "products.cubex.hpp"
#include "products/cublas.hpp"

namespace {

using namespace bench;
using namespace cubex;
using State = benchmark::State;

struct Sizes {
    std::size_t rows, columns, depth;
    bool b_by_columns = false;

    [[nodiscard]] std::string name() const {
        return std::to_string(rows) + 'x' + std::to_string(columns) + 'x' + std::to_string(depth);
    }
    [[nodiscard]] double teraflops() const { return 2e-12 * static_cast<double>(rows * columns * depth); }
};

template <class T> struct Product {
    Product(const Device& on, Sizes of)
        : device(on),
          sizes(of),
          a(on, {of.rows, of.depth}, -1, 1, 1),
          b(on, of.b_by_columns ? Shape{of.columns, of.depth} : Shape{of.depth, of.columns}, -1, 1, 2),
          c(on, {of.rows, of.columns}) {}

    [[nodiscard]] Tensor<T, 2> right() const {
        return sizes.b_by_columns ? tensor(b.flat(), {sizes.depth, sizes.columns}, {1, sizes.depth}) : b.whole();
    }

    // Of the last row, after `finish(sum, column)`.
    bool is_right(State& state, double tolerance, const auto& finish) const {
        const Numbers row = a.last_line(device);
        const std::vector<T> all = b.flat().download();
        Numbers expected(sizes.columns);
        for (std::size_t i = 0; i < all.size(); ++i) {
            const std::size_t k = sizes.b_by_columns ? i % sizes.depth : i / sizes.columns;
            expected[sizes.b_by_columns ? i / sizes.depth : i % sizes.columns] += row[k] * static_cast<double>(all[i]);
        }
        for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = finish(expected[i], i);
        return agree(state, c.last_line(device), expected, tolerance);
    }

    [[nodiscard]] std::optional<Contender> by_cublas(ops::Precision precision) const {
        const auto pointer = [&](const Matrix<T>& x) { return cuda_pointer(device.stream(), x.flat()); };
        const auto count = [](std::size_t extent) { return static_cast<int>(extent); };
        return peer::cublas(device,
                            {sizeof(T) == 4           ? peer::Data::f32
                             : std::is_same_v<T, f16> ? peer::Data::f16
                                                      : peer::Data::bf16,
                             precision == ops::Precision::tf32 ? peer::Compute::tf32 : peer::Compute::f32,
                             count(sizes.rows),
                             count(sizes.columns),
                             count(sizes.depth),
                             sizes.b_by_columns,
                             pointer(a),
                             pointer(b),
                             pointer(c)});
    }

    Device device;
    Sizes sizes;
    Matrix<T> a, b, c;
};

void compare(State& state, double teraflops, const Contender& ours, const char* name,
             const std::optional<Contender>& other) {
    if (!other) return state.SkipWithMessage(std::string("there is no ") + name);
    state.SetLabel(name);
    race(state, teraflops, "TFLOP/s", ours, {*other});
}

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
    constexpr std::size_t length = 4096;
    const std::string kind = causal ? "causal" : "full";
    const Registered added(
        "products/attention/" + kind + '/' + std::to_string(size),
        is_first_cuda_card,
        [=](State& state, const Device& device) {
            const Shape shape{length * 4 * 32, size};
            const Matrix<bf16> q(device, shape, -2, 2, 1);
            const Matrix<bf16> k(device, shape, -2, 2, 2);
            const Matrix<bf16> v(device, shape, -2, 2, 3);
            const Matrix<bf16> output(device, shape);
            const auto heads = [=](const Matrix<bf16>& x) { return tensor(x.flat(), {4, 32, length, size}); };
            const auto run = [&] {
                ops::attention(device.stream(), heads(q), heads(k), heads(v), heads(output), {.causal = causal});
            };
            run();

            const Numbers query = q.last_line(device);
            const Numbers keys = k.part(shape.size() - length * size, length * size);
            const Numbers values = v.part(shape.size() - length * size, length * size);
            Numbers expected(size);
            double total = 0;
            for (std::size_t first = 0; first < keys.size(); first += size) {
                double score = 0;
                for (std::size_t i = 0; i < size; ++i) score += query[i] * keys[first + i];
                const double weight = std::exp(score / std::sqrt(size));
                total += weight;
                for (std::size_t i = 0; i < size; ++i) expected[i] += weight * values[first + i];
            }
            for (double& x : expected) x /= total;
            if (!agree(state, output.last_line(device), expected, tolerance<bf16>, 10)) return;
            compare(state,
                    (causal ? 2e-12 : 4e-12) * static_cast<double>(shape.size() * length),
                    on(device, run),
                    "cuDNN",
                    peer::torch("attention_" + kind + " bf16 " + std::to_string(length) + ' ' + std::to_string(size)));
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
