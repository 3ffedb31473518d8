// The CPU back end beside loops written by hand, and beside the same kernels on lavapipe and PoCL.
#include <cubex/interop/host.hpp>
#include <numeric>

#include "cpu.cubex.hpp"
#include "cpu/loops.hpp"
#include "cpu/pocl.hpp"
#include "elementwise.cubex.hpp"
#include "support/race.hpp"
#include "zero_cost.cubex.hpp"

namespace {

using bench::is_cpu;
using cubex::Buffer;
using cubex::tensor;
using Floats = std::vector<float>;

constexpr std::size_t count = std::size_t{1} << 24;

bool agree(benchmark::State& state, const Floats& found, const Floats& expected, double scale = 1) {
    return bench::check(
        state,
        found.size(),
        1e-3,
        [&](std::size_t i) { return scale * found[i]; },
        [&](std::size_t i) { return scale * expected[i]; });
}

// A kernel from x to y, and a loop over a part of the same memory.
struct Pair {
    void (*ours)(const cubex::Stream&, const Buffer<float>& x, Buffer<float>& y);
    void (*theirs)(const float* x, float* y, std::size_t count);
    double work;
    const char* unit;
};

template <const Pair& pair> void beside_loop(benchmark::State& state, const cubex::Device& device) {
    const Floats before = bench::random_floats(count, 1, 2);
    Buffer<float> x = device.upload(bench::random_floats(count, -4, 4));
    Buffer<float> y = device.upload(before);
    loops::Team team(device.properties().cores);
    const auto ours = [&] { pair.ours(device.stream(), x, y); };
    const auto theirs = [&] {
        team.run(count, [&](std::size_t first, std::size_t n, unsigned) {
            pair.theirs(cubex::host_pointer(x) + first, cubex::host_pointer(y) + first, n);
        });
    };
    ours();
    const Floats found = y.download();
    device.stream().write(y, before);
    theirs();
    if (agree(state, found, y.download()))
        bench::race(state, pair.work, pair.unit, bench::on(device, ours), {{theirs, [] {}}});
}

constexpr Pair gelu_pair{
    [](auto& stream, auto& x, auto& y) { elementwise::gelu(stream, x, y); }, loops::gelu, 1e-6 * count, "M/s"};
constexpr Pair saxpy_pair{[](auto& stream, auto& x, auto& y) { cpu::saxpy(stream, 0.5F, x, y); },
                          [](auto x, auto y, auto n) { loops::saxpy(0.5F, x, y, n); },
                          12e-9 * count,
                          "GB/s"};

void sum_beside_loop(benchmark::State& state, const cubex::Device& device) {
    Floats parts(device.properties().cores);
    Buffer<float> x = device.upload(bench::random_floats(count, 0, 1));
    Buffer<float> result = device.upload({0.0F});
    loops::Team team(device.properties().cores);
    const auto ours = [&] { cpu::sum(device.stream(), x, result); };
    const auto theirs = [&] {
        team.run(count, [&](std::size_t first, std::size_t n, unsigned thread) {
            parts[thread] = loops::sum(cubex::host_pointer(x) + first, n);
        });
    };
    ours();
    theirs();
    if (agree(state, result.download(), {std::reduce(parts.begin(), parts.end())}))
        bench::race(state, 4e-9 * count, "GB/s", bench::on(device, ours), {{theirs, [] {}}});
}

// One kernel with its data, and what PoCL needs to run its twin.
struct Problem {
    const char* name;
    std::vector<Floats> inputs;
    void (*launch)(const cubex::Stream&, const std::vector<Buffer<float>>&, Buffer<float>&);
    double work;
    const char* unit;
    int size;
    pocl::Kernel::Sizes grid, group;
};

Problem gelu() {
    const auto launch = [](const cubex::Stream& stream, const std::vector<Buffer<float>>& in, Buffer<float>& out) {
        elementwise::gelu(stream, in[0], out);
    };
    return {"gelu", {bench::random_floats(count, -4, 4)}, launch, 1e-6 * count, "M/s", 0, {count / 4, 1}, {256, 1}};
}

Problem softmax() {
    static constexpr std::size_t rows = 1024;
    static constexpr std::size_t columns = 4096;
    const auto launch = [](const cubex::Stream& stream, const std::vector<Buffer<float>>& in, Buffer<float>& out) {
        zero_cost::softmax(stream, tensor(in[0], {rows, columns}), tensor(out, {rows, columns}));
    };
    return {"softmax",
            {bench::random_floats(rows * columns, -4, 4)},
            launch,
            1e-6 * rows * columns,
            "M/s",
            columns,
            {rows * 256, 1},
            {256, 1}};
}

Problem matmul() {
    static constexpr std::size_t n = 512;
    const auto launch = [](const cubex::Stream& stream, const std::vector<Buffer<float>>& in, Buffer<float>& out) {
        zero_cost::matmul(stream, tensor(in[0], {n, n}), tensor(in[1], {n, n}), tensor(out, {n, n}));
    };
    return {"matmul",
            {bench::random_floats(n * n, -0.01F, 0.01F), bench::random_floats(n * n, -0.5, 1)},
            launch,
            2e-6 * n * n * n,
            "MFLOP/s",
            n,
            {n / 4, n / 4},
            {16, 16}};
}

class Run {
public:
    Run(const Problem& problem, const cubex::Device& device) : output_(device.upload(problem.inputs[0])) {
        for (const Floats& input : problem.inputs) inputs_.push_back(device.upload(input));
        contender =
            bench::on(device, [=, this, launch = problem.launch] { launch(device.stream(), inputs_, output_); });
        contender.queue();
    }

    [[nodiscard]] Floats download() const { return output_.download(); }

    bench::Contender contender;

private:
    std::vector<Buffer<float>> inputs_;
    Buffer<float> output_;
};

// Brings a softmax's results near 1, where the tolerance is.
constexpr double scale = 100;

template <Problem (*make)()> void beside_lavapipe(benchmark::State& state, const cubex::Device& device) {
    for (const cubex::Device& other : cubex::Device::all()) {
        if (!other.name().starts_with("llvmpipe")) continue;
        const Problem problem = make();
        const Run ours(problem, device);
        const Run theirs(problem, other);
        if (agree(state, ours.download(), theirs.download(), scale))
            bench::race(state, problem.work, problem.unit, ours.contender, {theirs.contender});
        return;
    }
    state.SkipWithMessage("lavapipe is not installed");
}

template <Problem (*make)()> void beside_pocl(benchmark::State& state, const cubex::Device& device) {
    if (!pocl::is_installed()) return state.SkipWithMessage("PoCL is not installed");
    const Problem problem = make();
    const Run ours(problem, device);
    const pocl::Kernel theirs(problem.name,
                              problem.inputs,
                              problem.inputs[0].size(),
                              problem.size,
                              problem.grid,
                              problem.group);
    theirs.queue();
    if (!agree(state, ours.download(), theirs.download(), scale)) return;
    bench::race(state, problem.work, problem.unit, ours.contender, {{[&] { theirs.queue(); }, [&] { theirs.wait(); }}});
}

const bench::Registered all[] = {
    {"cpu/gelu/loop", is_cpu, beside_loop<gelu_pair>},
    {"cpu/saxpy/loop", is_cpu, beside_loop<saxpy_pair>},
    {"cpu/sum/loop", is_cpu, sum_beside_loop},
    {"cpu/gelu/lavapipe", is_cpu, beside_lavapipe<gelu>},
    {"cpu/softmax/lavapipe", is_cpu, beside_lavapipe<softmax>},
    {"cpu/matmul/lavapipe", is_cpu, beside_lavapipe<matmul>},
    {"cpu/gelu/pocl", is_cpu, beside_pocl<gelu>},
    {"cpu/softmax/pocl", is_cpu, beside_pocl<softmax>},
    {"cpu/matmul/pocl", is_cpu, beside_pocl<matmul>},
};

}  // namespace
