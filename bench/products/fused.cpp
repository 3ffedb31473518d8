// What a user builds from the blocks, beside the prebuilt call, on operands that must first be repacked or have their
// axes joined.
#include "ops/matrix.hpp"
#include "products.cubex.hpp"

namespace {

using namespace bench;
using namespace cubex;

// Both write `result`, whose last row must come out the same.
template <class T>
void beside_prebuilt(benchmark::State& state, const Device& device, const Matrix<T>& result,
                     const std::function<void()>& fused, const std::function<void()>& prebuilt) {
    prebuilt();
    const Numbers expected = result.last_line(device);
    device.stream().fill(result.bytes(), 0xFF);
    fused();
    if (!agree(state, result.last_line(device), expected, 2 * tolerance<T>)) return;
    state.SetLabel("the prebuilt call");
    race(state, 1, "calls/s", on(device, fused), {on(device, prebuilt)});
}

// The bias is zero, and the sums are large enough for GELU to leave them alone.
void product(benchmark::State& state, const Device& device, std::size_t size, bool by_columns) {
    const Matrix<bf16> a(device, {size, size}, 0, 1, 1);
    const Matrix<bf16> b(device, {size, size}, 0, 1, 2);
    const Matrix<bf16> bias(device, {1, size}, 0, 1e-9, 3);
    const Matrix<bf16> c(device, {size, size});
    const auto output = by_columns ? c.whole().permuted({1, 0}) : c.whole();
    beside_prebuilt(
        state,
        device,
        c,
        [&] { products::fused(device.stream(), a.whole(), b.whole(), output, bias.flat()); },
        [&] { ops::matmul(device.stream(), a.whole(), b.whole(), output); });
}

// Images of three channels.
void images(benchmark::State& state, const Device& device, bool sums) {
    constexpr std::size_t count = 256;
    constexpr std::size_t side = 224;
    const Matrix<f32> pixels(device, {count, side * side * 3}, 0, 1);
    const Matrix<f32> result(device, sums ? Shape{1, count} : Shape{count, side * side * 3});
    const auto x = tensor(pixels.flat(), {count, side, side, 3});
    const auto y = sums ? tensor(result.flat(), {count, 1, 1, 1}) : tensor(result.flat(), x.shape());
    const Stream& stream = device.stream();
    beside_prebuilt(
        state,
        device,
        result,
        [&] { sums ? products::sum(stream, x, y) : products::add(stream, x, x, y); },
        [&] { sums ? ops::sum(stream, x, y) : ops::add(stream, x, x, y); });
}

const Registered all_fused[] = {
    {"fused/matmul/4099",
     is_first_cuda_gpu,
     [](auto& state, const auto& device) { product(state, device, 4099, false); }},
    {"fused/matmul/4096_by_columns",
     is_first_cuda_gpu,
     [](auto& state, const auto& device) { product(state, device, 4096, true); }},
    {"fused/add/256x224x224x3",
     is_first_cuda_card,
     [](auto& state, const auto& device) { images(state, device, false); }},
    {"fused/sum/256x224x224x3",
     is_first_cuda_card,
     [](auto& state, const auto& device) { images(state, device, true); }},
};

}  // namespace
