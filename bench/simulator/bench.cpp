// How many operations of single units the simulator runs in a second, with all its checks.
#include <cmath>

#include "sim/operations.hpp"
#include "simulator.cubex.hpp"
#include "support/race.hpp"

namespace {

constexpr std::size_t count = std::size_t{1} << 20;

using Launcher = void(const cubex::Stream&, cubex::View<const float>, cubex::View<float>);
using Reference = double(const std::vector<float>& x, std::size_t i);

void measure(benchmark::State& state, Launcher* launch, std::size_t length, Reference* expected) {
    const cubex::Device device = cubex::Device::open("sim");
    const std::vector<float> values = bench::random_floats(length, -4, 4);
    const cubex::Buffer<float> x = device.upload(values);
    cubex::Buffer<float> y = device.upload(std::vector<float>(length));
    launch(device.stream(), x, y);
    const std::vector<float> found = y.download();
    if (!bench::check(
            state,
            length,
            1e-4,
            [&](std::size_t i) { return found[i]; },
            [&](std::size_t i) { return expected(values, i); }))
        return;

    const cubex::u64 before = cubex::detail::sim::operations_so_far();
    for ([[maybe_unused]] const auto round : state) launch(device.stream(), x, y);
    state.counters["operations"] = {static_cast<double>(cubex::detail::sim::operations_so_far() - before),
                                    benchmark::Counter::kIsRate};
}

double saxpy(const std::vector<float>& x, std::size_t i) { return 2.0 * x[i]; }

double softmax(const std::vector<float>& x, std::size_t i) {
    double total = 0;
    for (std::size_t column = 0; column < 1024; ++column) total += std::exp(double{x[i / 1024 * 1024 + column]});
    return std::exp(double{x[i]}) / total;
}

double matmul(const std::vector<float>& x, std::size_t i) {
    double sum = 0;
    for (std::size_t k = 0; k < 128; ++k) sum += double{x[i / 128 * 128 + k]} * x[k * 128 + i % 128];
    return sum;
}

// Not a bench::Registered, since Device::all() leaves the simulator out.
auto* enrol(const char* name, Launcher* launch, std::size_t length, Reference* expected) {
    return benchmark::RegisterBenchmark(name, measure, launch, length, expected)->Unit(benchmark::kMillisecond);
}

[[maybe_unused]] const void* const all[] = {
    enrol("simulator/saxpy", simulator::saxpy, count, saxpy),
    enrol("simulator/softmax", simulator::softmax, count, softmax),
    enrol("simulator/matmul", simulator::matmul, std::size_t{128} * 128, matmul)};

}  // namespace
