#include "support/race.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

namespace bench {
namespace {

double seconds_each(const Contender& contender, int repeats) {
    // The first work after another context's pays for the switch.
    contender.queue();
    contender.wait();
    using Clock = std::chrono::steady_clock;
    const auto start = Clock::now();
    Clock::duration untimed{};
    for (int i = 0; i < repeats; ++i) {
        contender.queue();
        if (!contender.host_only) continue;
        const auto queued = Clock::now();
        contender.wait();
        untimed += Clock::now() - queued;
    }
    if (!contender.host_only) contender.wait();
    return std::chrono::duration<double>(Clock::now() - start - untimed).count() / repeats;
}

struct Entry {
    std::string name;
    bool (*suits)(const cubex::Device&);
    Body body;
    int rounds;
};

std::vector<Entry>& entries() {
    static std::vector<Entry> all;
    return all;
}

}  // namespace

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

void race(benchmark::State& state, double work, const char* unit, const Contender& ours,
          const std::vector<Contender>& peers, Effort effort) {
    std::vector<Contender> all{ours};
    all.insert(all.end(), peers.begin(), peers.end());
    std::vector<int> repeats;
    for (const Contender& contender : all) {
        const double seconds = seconds_each(contender, 3);
        repeats.push_back(
            static_cast<int>(std::ceil(effort.batch_seconds / seconds_each(contender, seconds < 1e-4 ? 100 : 3))));
    }
    for (double spent = 0; spent < effort.warm_up_seconds;) spent += repeats[0] * seconds_each(ours, repeats[0]);

    std::vector<std::vector<double>> times(all.size());
    for ([[maybe_unused]] const auto round : state) {
        for (std::size_t i = 0; i < all.size(); ++i) {
            std::this_thread::sleep_for(std::chrono::duration<double>(effort.pause_seconds));
            times[i].push_back(seconds_each(all[i], repeats[i]));
        }
        state.SetIterationTime(times[0].back());
    }
    double best = median(times[1]);
    for (std::size_t i = 2; i < all.size(); ++i) best = std::min(best, median(times[i]));
    state.counters[unit] = std::round(work / median(times[0]));
    state.counters["peer"] = std::round(work / best);
    state.counters["ratio"] = std::round(1000 * best / median(times[0])) / 1000;
}

Registered::Registered(std::string name, bool (*suits)(const cubex::Device&), Body body, int rounds) {
    entries().push_back({std::move(name), suits, std::move(body), rounds});
}

bool is_cpu(const cubex::Device& device) { return device.backend() == cubex::Backend::cpu; }
bool is_gpu(const cubex::Device& device) { return device.properties().is_gpu; }
bool is_first_cuda_gpu(const cubex::Device& device) { return device.id() == "cuda:0"; }

bool is_first_cuda_card(const cubex::Device& device) {
    return is_first_cuda_gpu(device) || (device.backend() == cubex::Backend::vulkan &&
                                         std::ranges::any_of(cubex::Device::all(), [&](const cubex::Device& other) {
                                             return is_first_cuda_gpu(other) && other.name() == device.name();
                                         }));
}

std::vector<float> random_floats(std::size_t count, float low, float high) {
    std::vector<float> values(count);
    std::uint64_t state = count;
    for (float& value : values) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        value = low + (high - low) * static_cast<float>(state >> 40) * 0x1p-24F;
    }
    return values;
}

bool check(benchmark::State& state, std::size_t count, double tolerance,
           const std::function<double(std::size_t)>& found, const std::function<double(std::size_t)>& expected) {
    const std::size_t stride = count / 4001 | 1;
    for (std::size_t passed = 0; passed < count; passed += passed < 64 ? 1 : stride) {
        const std::size_t i = count - 1 - passed;
        const double right = expected(i);
        if (std::abs(found(i) - right) <= tolerance * (1 + std::abs(right))) continue;
        state.SkipWithError("element " + std::to_string(i) + " is " + std::to_string(found(i)) + ", not " +
                            std::to_string(right));
        return false;
    }
    return true;
}

}  // namespace bench

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
    const std::vector<cubex::Device> devices = cubex::Device::all();
    for (const cubex::Device& device : devices) benchmark::AddCustomContext(device.id(), device.name());
    for (const bench::Entry& entry : bench::entries()) {
        bool runs = false;
        for (const cubex::Device& device : devices) {
            if (!entry.suits(device)) continue;
            runs = true;
            benchmark::RegisterBenchmark(entry.name + '/' + device.id(),
                                         [&](benchmark::State& state) { entry.body(state, device); })
                ->UseManualTime()
                ->Iterations(entry.rounds)
                ->Unit(benchmark::kMicrosecond);
        }
        if (!runs)
            benchmark::RegisterBenchmark(entry.name, [](benchmark::State& state) {
                state.SkipWithMessage("this machine has no device for it");
            });
    }
    benchmark::RunSpecifiedBenchmarks();
}
