// GELU through `map`, with bounds checked, beside a copy of the same bytes.
#include <cmath>
#include <numbers>

#include "elementwise.cubex.hpp"
#include "support/race.hpp"

namespace {

constexpr std::size_t count = std::size_t{1} << 28;

template <class T> std::vector<T> inputs() {
    const std::vector<float> values = bench::random_floats(count, -4, 4);
    return {values.begin(), values.end()};
}

template <class T>
bool is_right(benchmark::State& state, const cubex::Device& device, const std::vector<T>& values,
              cubex::View<const T> input, cubex::View<T> output) {
    device.stream().copy(input, output);
    elementwise::gelu(device.stream(), input, output);
    const std::vector<T> found = output.download();
    return bench::check(
        state,
        found.size(),
        sizeof(T) == 4 ? 1e-6 : 4e-3,
        [&](std::size_t i) { return static_cast<float>(found[i]); },
        [&](std::size_t i) {
            const double x = static_cast<float>(values[i]);
            return x * (std::erf(x / std::numbers::sqrt2) + 1) / 2;
        });
}

// The peer is the quickest copy that any back end has on this card.
template <class T> void beside_copy(benchmark::State& state, const cubex::Device& device) {
    const std::vector<T> values = inputs<T>();
    const cubex::Buffer<T> input = device.upload(values);
    cubex::Buffer<T> output = device.allocate<T>(count);
    if (!is_right<T>(state, device, values, input, output)) return;

    std::vector<bench::Contender> copies;
    for (const cubex::Device& other : cubex::Device::all()) {
        if (other.name() != device.name()) continue;
        const auto buffers = std::make_shared<std::pair<cubex::Buffer<T>, cubex::Buffer<T>>>(other.upload(values),
                                                                                             other.allocate<T>(count));
        copies.push_back(bench::on(other, [=] { other.stream().copy(buffers->first, buffers->second); }));
    }
    bench::race(state,
                2e-9 * count * sizeof(T),
                "GB/s",
                bench::on(device, [&] { elementwise::gelu(device.stream(), input, output); }),
                copies);
}

void odd_beside_aligned(benchmark::State& state, const cubex::Device& device) {
    const std::vector<float> values = inputs<float>();
    const cubex::Buffer<float> input = device.upload(values);
    cubex::Buffer<float> output = device.allocate<float>(count);
    if (!is_right<float>(state, device, values, input.view(0, count - 3), output.view(0, count - 3))) return;

    const auto over = [&](std::size_t length) {
        return bench::on(device, [&, length] {
            elementwise::gelu(device.stream(), input.view(0, length), output.view(0, length));
        });
    };
    bench::race(state, 2e-9 * count * sizeof(float), "GB/s", over(count - 3), {over(count)});
}

const bench::Registered all[] = {{"gelu/f32", bench::is_gpu, beside_copy<float>},
                                 {"gelu/bf16", bench::is_gpu, beside_copy<cubex::bf16>},
                                 {"gelu/f16", bench::is_gpu, beside_copy<cubex::f16>},
                                 {"gelu/odd_length", bench::is_gpu, odd_beside_aligned}};

}  // namespace
