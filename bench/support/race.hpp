// Timing cubex beside its peers.
#pragma once
#include <benchmark/benchmark.h>

#include <cubex/runtime.hpp>
#include <functional>
#include <string>
#include <vector>

namespace bench {

struct Contender {
    std::function<void()> queue;
    std::function<void()> wait;
    bool host_only = false;  // whether every `queue` is followed by a `wait` that is not timed
};

inline Contender on(const cubex::Device& device, std::function<void()> queue) {
    return {std::move(queue), [device] { device.stream().synchronize(); }};
}

struct Effort {
    double batch_seconds = 0.025;  // long enough that the wait at its end does not count
    double warm_up_seconds = 0.5;  // an idle card lowers its clock
    double pause_seconds = 0;      // before each batch, for the threads of another contender to stop spinning
};

/// Times them in turn. Reports `work` a second for cubex and for the best peer, and the ratio of those medians.
void race(benchmark::State& state, double work, const char* unit, const Contender& ours,
          const std::vector<Contender>& peers, Effort effort = {});

double median(std::vector<double> values);

using Body = std::function<void(benchmark::State&, const cubex::Device&)>;

/// Registers `name/DEVICE` for every device that `suits`, once `main` has listed them.
struct Registered {
    Registered(std::string name, bool (*suits)(const cubex::Device&), Body body, int rounds = 15);
};

bool is_cpu(const cubex::Device& device);
bool is_gpu(const cubex::Device& device);
bool is_first_cuda_gpu(const cubex::Device& device);
/// The same card, under either back end.
bool is_first_cuda_card(const cubex::Device& device);

/// The same numbers on every run, spread evenly from `low` to `high`.
std::vector<float> random_floats(std::size_t count, float low, float high);

/// Fails the benchmark unless each of some thousands of elements, the last included, is near enough to `expected(i)`.
bool check(benchmark::State& state, std::size_t count, double tolerance,
           const std::function<double(std::size_t)>& found, const std::function<double(std::size_t)>& expected);

}  // namespace bench
