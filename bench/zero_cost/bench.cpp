// cubex beside the same algorithm in hand-written CUDA.
#include <bit>
#include <limits>
#include <memory>

#include "support/race.hpp"
#include "zero_cost.cubex.hpp"
#include "zero_cost/peers.hpp"

namespace {

using cubex::tensor;

// The same contents for each side.
template <class T> struct Twin {
    Twin(const cubex::Device& device, const std::vector<T>& values)
        : ours(device.upload(values)), theirs(static_cast<T*>(peer::upload(values.data(), values.size() * sizeof(T))), peer::release) {}

    cubex::Buffer<T> ours;
    std::unique_ptr<T, void (*)(void*)> theirs;
};

std::vector<float> poison(std::size_t count) { return std::vector(count, std::numeric_limits<float>::quiet_NaN()); }

// `scale` brings the results near 1, where the tolerance is.
template <class T>
void compare(benchmark::State& state, const cubex::Device& device, const Twin<T>& result, double scale, double work, const char* unit,
             const std::function<void()>& ours, const std::function<void()>& theirs) {
    ours();
    theirs();
    const std::vector<T> found = result.ours.download();
    std::vector<T> expected(found.size());
    peer::download(expected.data(), result.theirs.get(), expected.size() * sizeof(T));
    const auto of = [=](const std::vector<T>& values) { return [&values, scale](std::size_t i) { return scale * values[i]; }; };
    if (!bench::check(state, found.size(), std::is_integral_v<T> ? 0 : 1e-3, of(found), of(expected))) return;
    bench::race(state, work, unit, bench::on(device, ours), {{theirs, peer::wait}});
}

template <auto launch> void softmax(benchmark::State& state, const cubex::Device& device) {
    constexpr std::size_t rows = 16384;
    constexpr std::size_t columns = 4096;
    const Twin x(device, bench::random_floats(rows * columns, -4, 4));
    Twin y(device, poison(rows * columns));
    compare(state, device, y, columns, 8e-9 * rows * columns, "GB/s",
            [&] { launch(device.stream(), tensor(x.ours, {rows, columns}), tensor(y.ours, {rows, columns})); },
            [&] { peer::softmax(x.theirs.get(), y.theirs.get(), rows, columns); });
}

template <auto launch> void matmul(benchmark::State& state, const cubex::Device& device) {
    constexpr std::size_t n = 4096;
    const Twin a(device, bench::random_floats(n * n, -1, 1));
    const Twin b(device, bench::random_floats(n * n, -0.5, 1));
    Twin c(device, poison(n * n));
    compare(state, device, c, 1, 2e-9 * n * n * n, "GFLOP/s",
            [&] { launch(device.stream(), tensor(a.ours, {n, n}), tensor(b.ours, {n, n}), tensor(c.ours, {n, n})); },
            [&] { peer::matmul(a.theirs.get(), b.theirs.get(), c.theirs.get(), n, n, n); });
}

template <auto launch> void histogram(benchmark::State& state, const cubex::Device& device) {
    constexpr std::size_t count = std::size_t{1} << 28;
    const std::vector<float> spread = bench::random_floats(count, 0, 0x1p24);
    const Twin values(device, std::vector<unsigned>(spread.begin(), spread.end()));
    Twin counts(device, std::vector<unsigned>(256));
    const auto cores = static_cast<int>(device.properties().cores);
    compare(state, device, counts, 1, 4e-9 * count, "GB/s",
            [&] { launch(device.stream(), values.ours, counts.ours); },
            [&] { peer::histogram(values.theirs.get(), count, counts.theirs.get(), cores); });
}

template <auto launch> void n_body(benchmark::State& state, const cubex::Device& device) {
    constexpr std::size_t count = std::size_t{1} << 17;
    constexpr float dt = 1e-3F;
    const Twin bodies(device, bench::random_floats(4 * count, 0, 1));
    Twin velocities(device, bench::random_floats(4 * count, -1, 1));
    compare(state, device, velocities, 1, 1e-9 * count * count, "Gpairs/s",
            [&] { launch(device.stream(), bodies.ours, dt, velocities.ours); },
            [&] { peer::n_body(bodies.theirs.get(), count, dt, velocities.theirs.get()); });
}

const bench::Registered all[] = {
    {"zero_cost/softmax/checked", bench::is_first_cuda_gpu, softmax<zero_cost::softmax>},
    {"zero_cost/softmax/unchecked", bench::is_first_cuda_gpu, softmax<zero_cost::softmax_unchecked>},
    {"zero_cost/matmul/checked", bench::is_first_cuda_gpu, matmul<zero_cost::matmul>},
    {"zero_cost/matmul/unchecked", bench::is_first_cuda_gpu, matmul<zero_cost::matmul_unchecked>},
    {"zero_cost/histogram/checked", bench::is_first_cuda_gpu, histogram<zero_cost::histogram>},
    {"zero_cost/histogram/unchecked", bench::is_first_cuda_gpu, histogram<zero_cost::histogram_unchecked>},
    {"zero_cost/n_body/checked", bench::is_first_cuda_gpu, n_body<zero_cost::n_body>},
    {"zero_cost/n_body/unchecked", bench::is_first_cuda_gpu, n_body<zero_cost::n_body_unchecked>},
};

}  // namespace
