// What the runtime costs, beside the drivers' own calls.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>

#include "runtime.cubex.hpp"
#include "runtime/peers.hpp"
#include "support/race.hpp"

namespace {

using cubex::u32;

constexpr int launches = 1000;

struct Counter {
    explicit Counter(const cubex::Device& device) : y(device.upload(std::vector<u32>(32))) { device.synchronize(); }

    // Fails the benchmark unless `contender` adds `launches`.
    bool counts(benchmark::State& state, const bench::Contender& contender) const {
        const u32 before = y.download().back();
        contender.queue();
        contender.wait();
        if (y.download().back() - before != launches) state.SkipWithError("some launches were lost");
        return !state.skipped();
    }

    cubex::Buffer<u32> y;
};

void nudge_often(const cubex::Stream& stream, cubex::View<u32> y) {
    for (int i = 0; i < launches; ++i) runtime::nudge(stream, y, 1);
}

// With `host_only`, the time to queue them; otherwise the time until they have run.
template <bool host_only> void launch(benchmark::State& state, const cubex::Device& device) {
    Counter counter(device);
    const auto peer = bench::peer(device, counter.y);
    peer->load();
    const auto finish = [&](const std::function<void()>& wait) { return host_only ? void() : wait(); };
    bench::Contender ours = bench::on(device, [&] {
        nudge_often(device.stream(), counter.y);
        device.stream().flush();
        finish(ours.wait);
    });
    bench::Contender theirs{[&] { peer->launch(launches), finish(theirs.wait); }, [&] { peer->wait(); }};
    ours.host_only = theirs.host_only = true;
    if (counter.counts(state, ours) && counter.counts(state, theirs))
        bench::race(state, 1e-3 * launches, "k/s", ours, {theirs});
}

void allocate(benchmark::State& state, const cubex::Device& device) {
    constexpr std::size_t bytes = 4 << 20;
    Counter counter(device);
    const auto peer = bench::peer(device, counter.y);
    bench::race(state,
                1e-3,
                "k/s",
                bench::on(device, [&] { benchmark::DoNotOptimize(device.allocate<char>(bytes)); }),
                {{[&] { peer->allocate(bytes); }, [&] { peer->wait(); }}});
}

// The peer of the next four is CUDA, for Vulkan too.
bool is_on_first_cuda_gpu(const cubex::Device& device) {
    const cubex::Device first = cubex::Device::all().front();
    return first.backend() == cubex::Backend::cuda && first.name() == device.name() && device.id().ends_with(":0");
}

template <bool up> void transfer(benchmark::State& state, const cubex::Device& device) {
    constexpr std::size_t bytes = 256 << 20;
    const cubex::Device cuda = cubex::Device::open("cuda");
    const auto peer = bench::cuda_peer(cuda, {});
    cubex::PinnedBuffer<char> pinned = device.allocate_pinned<char>(bytes);
    cubex::Buffer<char> memory = device.allocate<char>(bytes);
    bench::race(
        state,
        1e-9 * bytes,
        "GB/s",
        bench::on(device, [&] { up ? device.stream().copy(pinned, memory) : device.stream().copy(memory, pinned); }),
        {{[&] { peer->transfer(bytes, up); }, [&] { peer->wait(); }}});
}

void replay(benchmark::State& state, const cubex::Device& device) {
    const cubex::Device cuda = cubex::Device::open("cuda");
    Counter counter(device);
    Counter other(cuda);
    // A launch this small may depend on where its one load goes, so on CUDA both use the same buffer.
    Counter& their_counter = device.backend() == cubex::Backend::cuda ? counter : other;
    const auto peer = bench::cuda_peer(cuda, their_counter.y);
    peer->load();
    peer->record(launches);
    const cubex::Graph graph = device.record([&](const cubex::Stream& stream) { nudge_often(stream, counter.y); });
    const bench::Contender ours = bench::on(device, [&] { device.stream().replay(graph); });
    const bench::Contender theirs{[&] { peer->replay(); }, [&] { peer->wait(); }};
    if (counter.counts(state, ours) && their_counter.counts(state, theirs))
        bench::race(state, 1e-3 * launches, "k/s", ours, {theirs});
}

// Each launch has a buffer of its own. The peer is the same graph on CUDA, where they still run in turn.
void replay_apart(benchmark::State& state, const cubex::Device& device) {
    constexpr std::size_t each = 32;
    const auto contender = [&](const cubex::Device& on) {
        const auto y = std::make_shared<cubex::Buffer<u32>>(on.upload(std::vector<u32>(launches * each)));
        const cubex::Graph graph = on.record([&](const cubex::Stream& stream) {
            for (std::size_t first = 0; first < y->size(); first += each)
                runtime::nudge(stream, y->view(first, each), 1);
        });
        for (u32 replays = 1; replays <= 3; ++replays) {
            on.stream().replay(graph);
            if (y->download() != std::vector(y->size(), replays)) state.SkipWithError("some launches were lost");
        }
        return bench::on(on, [=] { on.stream().replay(graph); });
    };
    const bench::Contender ours = contender(device);
    const bench::Contender theirs = contender(cubex::Device::open("cuda"));
    if (!state.skipped()) bench::race(state, 1e-3 * launches, "k/s", ours, {theirs});
}

// Within the device, from `skew` bytes into a buffer. Bytes count once read and once written.
template <std::size_t mebibytes, std::size_t skew = 0> void copy(benchmark::State& state, const cubex::Device& device) {
    constexpr std::size_t count = (mebibytes << 20) / sizeof(float);
    constexpr std::size_t first = skew / sizeof(float);
    const std::vector<float> numbers = bench::random_floats(first + count, 0, 1);
    const auto contender = [&](const cubex::Device& on) {
        const auto x = std::make_shared<cubex::Buffer<float>>(on.upload(numbers));
        const auto y = std::make_shared<cubex::Buffer<float>>(on.allocate<float>(count));
        const auto queue = [=] { on.stream().copy(x->view(first, count), *y); };
        queue();
        if (!std::ranges::equal(y->download(), std::span(numbers).subspan(first)))
            state.SkipWithError("the copy is wrong");
        return bench::on(on, queue);
    };
    const bench::Contender ours = contender(device);
    const bench::Contender theirs = contender(cubex::Device::open("cuda"));
    if (!state.skipped()) bench::race(state, 2e-9 * (mebibytes << 20), "GB/s", ours, {theirs});
}

// What a program beside this one prints, or 0 if it fails.
double ask(const std::string& program, std::string device, std::string mode) {
    std::string path = std::filesystem::canonical("/proc/self/exe").replace_filename(program);
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> answer(std::tmpfile(), std::fclose);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(answer.get()), STDOUT_FILENO);
    char* arguments[] = {path.data(), device.data(), mode.data(), nullptr};
    pid_t child = 0;
    if (posix_spawn(&child, path.c_str(), &actions, nullptr, arguments, environ) == 0) waitpid(child, nullptr, 0);
    posix_spawn_file_actions_destroy(&actions);
    char printed[32] = {};
    return pread(fileno(answer.get()), printed, sizeof printed - 1, 0) > 0 ? std::strtod(printed, nullptr) : 0;
}

template <int variants> void first_launch(benchmark::State& state, const cubex::Device& device) {
    const auto seconds = [&](const char* mode) {
        const double taken = ask("first-launch-" + std::to_string(variants), device.id(), mode);
        if (taken == 0) state.SkipWithError("its program failed");
        return taken;
    };
    // These fill the caches on disk.
    seconds("cubex");
    seconds("peer");
    std::vector<double> ours;
    std::vector<double> theirs;
    for ([[maybe_unused]] const auto round : state) {
        state.SetIterationTime(ours.emplace_back(seconds("cubex")));
        theirs.push_back(seconds("peer"));
    }
    if (state.skipped()) return;
    state.counters["us"] = 1e6 * bench::median(ours);
    state.counters["peer"] = 1e6 * bench::median(theirs);
    state.counters["ratio"] = bench::median(theirs) / bench::median(ours);
}

bool has_driver(const cubex::Device& device) { return device.backend() != cubex::Backend::cpu; }

bool is_beside_cuda(const cubex::Device& device) {
    return device.backend() == cubex::Backend::vulkan && is_on_first_cuda_gpu(device);
}

const bench::Registered all[] = {{"runtime/launch/host", has_driver, launch<true>},
                                 {"runtime/launch/whole", has_driver, launch<false>},
                                 {"runtime/allocate", has_driver, allocate},
                                 {"runtime/pinned/up", is_on_first_cuda_gpu, transfer<true>},
                                 {"runtime/pinned/down", is_on_first_cuda_gpu, transfer<false>},
                                 {"runtime/graph", is_on_first_cuda_gpu, replay},
                                 {"runtime/graph/apart", is_beside_cuda, replay_apart},
                                 {"runtime/copy/1MiB", is_beside_cuda, copy<1>},
                                 {"runtime/copy/16MiB", is_beside_cuda, copy<16>},
                                 {"runtime/copy/128MiB", is_beside_cuda, copy<128>},
                                 {"runtime/copy/128MiB/unaligned", is_beside_cuda, copy<128, 4>},
                                 {"runtime/first_launch/1", has_driver, first_launch<1>, 5},
                                 {"runtime/first_launch/500", has_driver, first_launch<500>, 5}};

}  // namespace
