// cubex beside the same algorithm in hand-written CUDA.
#include <limits>

#include "zero_cost.cubex.hpp"
#include "zero_cost/compare.hpp"

namespace {

using cubex::tensor, peer::address, peer::compare;

std::vector<float> poison(std::size_t count) { return std::vector(count, std::numeric_limits<float>::quiet_NaN()); }

template <auto launch> void softmax(benchmark::State& state, const cubex::Device& device) {
    constexpr std::size_t rows = 16384;
    constexpr std::size_t columns = 4096;
    cubex::Buffer x = device.upload(bench::random_floats(rows * columns, -4, 4));
    cubex::Buffer y = device.upload(poison(rows * columns));
    compare(
        state,
        device,
        y,
        columns,
        8e-9 * rows * columns,
        "GB/s",
        [&] { launch(device.stream(), tensor(x, {rows, columns}), tensor(y, {rows, columns})); },
        [&] { peer::softmax(address(x), address(y), rows, columns); });
}

template <auto launch> void matmul(benchmark::State& state, const cubex::Device& device) {
    constexpr std::size_t n = 4096;
    cubex::Buffer a = device.upload(bench::random_floats(n * n, -1, 1));
    cubex::Buffer b = device.upload(bench::random_floats(n * n, -0.5, 1));
    cubex::Buffer c = device.upload(poison(n * n));
    compare(
        state,
        device,
        c,
        1,
        2e-9 * n * n * n,
        "GFLOP/s",
        [&] { launch(device.stream(), tensor(a, {n, n}), tensor(b, {n, n}), tensor(c, {n, n})); },
        [&] { peer::matmul(address(a), address(b), address(c), n, n, n); });
}

template <auto launch> void histogram(benchmark::State& state, const cubex::Device& device) {
    constexpr std::size_t count = std::size_t{1} << 28;
    const std::vector<float> spread = bench::random_floats(count, 0, 0x1p24);
    cubex::Buffer values = device.upload(std::vector<unsigned>(spread.begin(), spread.end()));
    cubex::Buffer counts = device.upload(std::vector<unsigned>(256));
    const auto cores = static_cast<int>(device.properties().cores);
    compare(
        state,
        device,
        counts,
        1,
        4e-9 * count,
        "GB/s",
        [&] { launch(device.stream(), values, counts); },
        [&] { peer::histogram(address(values), count, address(counts), cores); });
}

template <auto launch> void n_body(benchmark::State& state, const cubex::Device& device) {
    constexpr std::size_t count = std::size_t{1} << 17;
    constexpr float dt = 1e-3F;
    cubex::Buffer bodies = device.upload(bench::random_floats(4 * count, 0, 1));
    cubex::Buffer velocities = device.upload(bench::random_floats(4 * count, -1, 1));
    compare(
        state,
        device,
        velocities,
        1,
        1e-9 * count * count,
        "Gpairs/s",
        [&] { launch(device.stream(), bodies, dt, velocities); },
        [&] { peer::n_body(address(bodies), count, dt, address(velocities)); });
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
