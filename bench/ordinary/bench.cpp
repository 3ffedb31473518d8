// Ordinary kernels on the CPU, beside plain loops and beside themselves on lavapipe.
#include <algorithm>
#include <cmath>
#include <cubex/interop/host.hpp>
#include <numbers>
#include <random>

#include "ordinary.cubex.hpp"
#include "ordinary/plain.hpp"
#include "ordinary/sizes.hpp"
#include "support/race.hpp"

namespace {

using namespace cubex;
using namespace sizes;
using bench::random_floats;
using Floats = std::vector<float>;

constexpr std::size_t pixels = std::size_t{side} * side;

// `random_floats` gives the same numbers each time.
Floats other_floats(std::size_t count, float low, float high) {
    Floats all = random_floats(count, low, high);
    std::ranges::reverse(all);
    return all;
}

class Race {
public:
    Race(benchmark::State& state, const Device& device, bool beside_loop)
        : state_(state), device_(device), beside_loop_(beside_loop) {}

    // Both `launch` and `loop` take the inputs, and then `results` elements of type T. With `adds` those begin as
    // zeros.
    template <class T = float, class... Ts>
    void run(std::size_t items, std::size_t results, bool adds, const auto& launch, const auto& loop,
        const std::vector<Ts>&... inputs) const {
        const auto prepare = [&](const Device& device, const View<T>& output, const auto& call) {
            return bench::on(device, [=, ... buffers = View<const Ts>(device.upload(inputs))] {
                call(device.stream(), output, buffers...);
            });
        };
        const auto as_kernel = [=](const Stream& stream, const View<T>& output, const auto&... buffers) {
            if (adds) stream.fill(output, T{});
            launch(stream, buffers..., output);
        };
        const auto as_loop = [=](const Stream& /*stream*/, const View<T>& output, const auto&... buffers) {
            if (adds) std::fill_n(host_pointer(output), results, T{});
            loop(std::span(host_pointer(buffers), buffers.size())..., std::span(host_pointer(output), results));
        };
        const std::vector<Device> all = Device::all();
        const auto lavapipe =
            std::ranges::find_if(all, [](const Device& one) { return one.name().starts_with("llvmpipe"); });
        if (!beside_loop_ && lavapipe == all.end()) return state_.SkipWithMessage("lavapipe is not installed");

        plain::threads = static_cast<int>(device_.properties().cores);
        Buffer<T> ours = device_.allocate<T>(results);
        Buffer<T> theirs = (beside_loop_ ? device_ : *lavapipe).template allocate<T>(results);
        const bench::Contender own = prepare(device_, ours, as_kernel);
        const bench::Contender peer =
            beside_loop_ ? prepare(device_, theirs, as_loop) : prepare(*lavapipe, theirs, as_kernel);
        own.queue();
        own.wait();
        peer.queue();
        if (agree(ours.download(), theirs.download()))
            bench::race(state_,
                1e-6 * static_cast<double>(items),
                "M/s",
                own,
                {peer},
                {.warm_up_seconds = 0.1, .pause_seconds = 0.02});
    }

private:
    // A rounding may move a few points across an edge, as of Mandelbrot's set.
    template <class T> bool agree(const std::vector<T>& found, const std::vector<T>& expected) const {
        std::size_t wrong = 0;
        for (std::size_t i = 0; i < found.size(); ++i) {
            const auto right = static_cast<double>(expected[i]);
            wrong += std::abs(static_cast<double>(found[i]) - right) <= 2e-3 * (1 + std::abs(right)) ? 0U : 1U;
        }
        if (wrong > found.size() / 1000) state_.SkipWithError(std::to_string(wrong) + " results are wrong");
        return wrong <= found.size() / 1000;
    }

    benchmark::State& state_;
    const Device& device_;
    bool beside_loop_;
};

template <auto launch, auto loop> void filter(const Race& race) {
    const auto on_pictures = [](const Stream& stream, const auto& image, const auto& result) {
        launch(stream, tensor(image, {side, side}), tensor(result, {side, side}));
    };
    race.run(pixels, pixels, false, on_pictures, loop, random_floats(pixels, 0, 1));
}

void blur_rgba(const Race& race) {
    const Floats levels = random_floats(4 * pixels, 0, 255);
    const auto launch = [](const Stream& stream, const auto& image, const auto& result) {
        ordinary::blur_rgba(stream, tensor(image, {side, 4 * side}), tensor(result, {side, 4 * side}));
    };
    race.run<u8>(pixels, 4 * pixels, false, launch, plain::blur_rgba, std::vector<u8>(levels.begin(), levels.end()));
}

void jacobi(const Race& race) {
    const auto launch = [](const Stream& stream, const auto& heat, const auto& next) {
        ordinary::jacobi(stream, heat, side, next);
    };
    race.run(pixels, pixels, false, launch, plain::jacobi, random_floats(pixels, 0, 1));
}

// Rows of 4 to 19 entries, within a band.
void sparse(const Race& race) {
    constexpr u32 rows = 200'000;
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same matrix on every run
    std::vector<u32> starts{0};
    std::vector<u32> columns;
    for (u32 row = 0; row < rows; ++row) {
        for (auto left = 4 + random() % 16; left > 0; --left)
            columns.push_back(static_cast<u32>((row + random() % 2000) % rows));
        starts.push_back(static_cast<u32>(columns.size()));
    }
    race.run(columns.size(),
        rows,
        false,
        ordinary::sparse,
        plain::sparse,
        starts,
        columns,
        random_floats(columns.size(), -1, 1),
        other_floats(rows, -1, 1));
}

void deposit(const Race& race) {
    constexpr std::size_t particles = 1 << 20;
    const auto launch = [](const Stream& stream, const auto& places, const auto& grid) {
        ordinary::deposit(stream, places, tensor(grid, {nodes, nodes}));
    };
    race.run(particles,
        std::size_t{nodes} * nodes,
        true,
        launch,
        plain::deposit,
        random_floats(2 * particles, 2, nodes - 2));
}

void plant(std::span<std::array<float, 2>> places, std::size_t node, std::size_t axis, Floats& tree) {
    if (places.empty()) return;
    const std::size_t middle = places.size() / 2;
    std::ranges::sort(places, {}, [=](const auto& place) { return place[axis]; });
    std::ranges::copy(places[middle], &tree[2 * node]);
    plant(places.first(middle), 2 * node + 1, 1 - axis, tree);
    plant(places.subspan(middle + 1), 2 * node + 2, 1 - axis, tree);
}

void nearest(const Race& race) {
    constexpr std::size_t queries = 50'000;
    std::vector<std::array<float, 2>> places((1 << 15) - 1);
    Floats tree = other_floats(2 * places.size(), 0, 1);
    for (std::size_t i = 0; i < places.size(); ++i) places[i] = {1000 * tree[2 * i], 1000 * tree[2 * i + 1]};
    plant(places, 0, 0, tree);
    Floats asked = random_floats(2 * queries, 0, 1000);
    std::ranges::rotate(asked, asked.begin() + 1);
    race.run(queries, queries, false, ordinary::nearest, plain::nearest, tree, asked);
}

void fft(const Race& race) {
    constexpr std::size_t count = std::size_t{256} * points;
    Floats twiddles(std::size_t{2} * points);
    for (std::size_t i = 1; i < points; ++i) {
        const std::size_t half = std::bit_floor(i);
        const double angle = -std::numbers::pi * static_cast<double>(i - half) / static_cast<double>(half);
        twiddles[2 * i] = static_cast<float>(std::cos(angle));
        twiddles[2 * i + 1] = static_cast<float>(std::sin(angle));
    }
    race.run(count, 2 * count, false, ordinary::fft, plain::fft, random_floats(2 * count, -1, 1), twiddles);
}

void mandelbrot(const Race& race) {
    const auto launch = [](const Stream& stream, const auto& result) {
        ordinary::mandelbrot(stream, tensor(result, {side, side}));
    };
    race.run(pixels, pixels, false, launch, plain::mandelbrot);
}

void histogram(const Race& race) {
    race.run<u32>(pixels, 256, true, ordinary::histogram, plain::histogram, random_floats(pixels, 0, 1));
}

void loss(const Race& race) {
    race.run(pixels, 1, true, ordinary::loss, plain::loss, random_floats(pixels, -2, 2), other_floats(pixels, -2, 2));
}

void gravity(const Race& race) {
    constexpr std::size_t bodies = 2000;
    race.run(bodies * bodies, 4 * bodies, false, ordinary::gravity, plain::gravity, random_floats(4 * bodies, 0, 1));
}

[[maybe_unused]] const bool has_ordinary = [] {
    const std::pair<const char*, void (*)(const Race&)> all[] = {
        {"blur", filter<ordinary::blur, plain::blur>},
        {"blur_rgba", blur_rgba},
        {"rotate", filter<ordinary::rotate, plain::rotate>},
        {"bilateral", filter<ordinary::bilateral, plain::bilateral>},
        {"jacobi", jacobi},
        {"sparse", sparse},
        {"deposit", deposit},
        {"nearest", nearest},
        {"fft", fft},
        {"mandelbrot", mandelbrot},
        {"histogram", histogram},
        {"loss", loss},
        {"gravity", gravity}};
    for (const bool beside_loop : {true, false}) {
        for (const auto& [name, body] : all) {
            const bench::Registered one(
                std::string(beside_loop ? "ordinary/loop/" : "ordinary/lavapipe/") + name,
                bench::is_cpu,
                [=](benchmark::State& state, const Device& device) { body(Race(state, device, beside_loop)); },
                7);
        }
    }
    return true;
}();

}  // namespace
