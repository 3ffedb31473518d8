// Derived gradients beside hand-written ones.
#include "derived.cubex.hpp"
#include "gradients/peers.hpp"
#include "zero_cost/compare.hpp"

namespace {

using peer::address;

template <class T> cubex::Buffer<T> drawn(const cubex::Device& device, std::size_t count, float low, float high) {
    const std::vector<float> all = bench::random_floats(count, low, high);
    return device.upload(std::vector<T>(all.begin(), all.end()));
}

void gelu_gradient(benchmark::State& state, const cubex::Device& device) {
    constexpr std::size_t count = 1 << 25;
    auto x = drawn<float>(device, count, -4, 4);
    auto seeds = drawn<float>(device, count, -1, 2);
    auto gradient = drawn<float>(device, count, 8, 9);
    peer::compare(
        state,
        device,
        gradient,
        1,
        12e-9 * count,
        "GB/s",
        [&] { derived::gelu(device.stream(), x, seeds, gradient); },
        [&] { peer::gelu_backward(address(x), address(seeds), address(gradient), count); });
}

void swiglu_gradient(benchmark::State& state, const cubex::Device& device) {
    constexpr std::size_t count = 1 << 25;
    auto gates = drawn<cubex::bf16>(device, count, -4, 4);
    auto others = drawn<cubex::bf16>(device, count, -1, 2);
    auto seeds = drawn<cubex::bf16>(device, count, -2, 1);
    auto by_gates = drawn<cubex::bf16>(device, count, 8, 9);
    auto by_others = device.allocate<cubex::bf16>(count);
    peer::compare(
        state,
        device,
        by_gates,
        1,
        10e-9 * count,
        "GB/s",
        [&] { derived::swiglu(device.stream(), gates, others, seeds, by_gates, by_others); },
        [&] {
            peer::swiglu_backward(address(gates),
                                  address(others),
                                  address(seeds),
                                  address(by_gates),
                                  address(by_others),
                                  count);
        });
}

template <int light_count> void shading_gradient(benchmark::State& state, const cubex::Device& device) {
    constexpr std::size_t count = 1 << 22;
    auto surfaces = drawn<float>(device, 4 * count, 0.4F, 1);
    auto albedos = drawn<float>(device, 4 * count, 0, 1);
    auto seeds = drawn<float>(device, 4 * count, -1, 1);
    auto gradients = drawn<float>(device, 8 * count, 8, 9);
    // A quarter of the lights are behind every surface, and the rest before it, so no rounding chooses a branch.
    std::vector<float> all = bench::random_floats(8UL * light_count, 0.1F, 0.55F);
    for (std::size_t i = 0; i < light_count / 4 * 8UL; ++i) all[i] = -all[i];
    auto lights = device.upload(all);
    peer::compare(
        state,
        device,
        gradients,
        0.1,
        1e-9 * count,
        "Gpixels/s",
        [&] { derived::shade(device.stream(), surfaces, albedos, lights, seeds, gradients); },
        [&] {
            peer::shade_backward(light_count,
                                 address(surfaces),
                                 address(albedos),
                                 address(lights),
                                 address(seeds),
                                 address(gradients),
                                 count);
        });
}

const bench::Registered derived_gradients[] = {
    {"training/derived/gelu", bench::is_first_cuda_gpu, gelu_gradient},
    {"training/derived/swiglu", bench::is_first_cuda_gpu, swiglu_gradient},
    {"training/derived/shading/1", bench::is_first_cuda_gpu, shading_gradient<1>},
    {"training/derived/shading/4", bench::is_first_cuda_gpu, shading_gradient<4>},
    {"training/derived/shading/32", bench::is_first_cuda_gpu, shading_gradient<32>},
};

}  // namespace
