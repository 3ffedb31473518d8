#include "models/layer.hpp"

#include <algorithm>
#include <cmath>

#include "ops/torch_peer.hpp"

namespace bench {
namespace {

constexpr double past_the_cache = 128e6;
constexpr double most_copies = 32;
constexpr double graph_seconds = 1e-3;

void compare(benchmark::State& state, const cubex::Device& device, const Layer& layer) {
    const double copies = std::min(std::ceil(past_the_cache / static_cast<double>(layer.copied_bytes)), most_copies);
    const double likely_seconds = 5e-6 + layer.flops / 3e14 + static_cast<double>(layer.bytes) / 4e12;
    const double wanted = std::ceil(graph_seconds / likely_seconds);
    const auto count = static_cast<std::size_t>(std::min(copies, wanted));
    const std::size_t calls = static_cast<std::size_t>(wanted) / count * count;

    const Run run = layer.make(device, count);
    run.call(device.stream(), 0);
    if (!run.is_right(state)) return;
    const auto replaying = [=](const cubex::Device& own, const Run& what) {
        const cubex::Graph graph = own.record([&](const cubex::Stream& recording) {
            for (std::size_t i = 0; i < calls; ++i) what.call(recording, i % count);
        });
        return on(own, [=] { own.stream().replay(graph); });
    };
    const Contender ours = replaying(device, run);

    std::string request = "model " + layer.kind + ' ' + layer.type;
    for (const std::size_t number : {count, calls}) request += ' ' + std::to_string(number);
    for (const std::size_t number : layer.numbers) request += ' ' + std::to_string(number);
    const cubex::Device cuda = cubex::Device::open("cuda");
    const std::optional<Contender> other =
        layer.make_peer ? replaying(cuda, layer.make_peer(cuda, count)) : peer::torch(request);
    if (!other) return state.SkipWithMessage("there is no PyTorch");
    state.SetLabel(layer.make_peer ? layer.kind : "PyTorch");
    const double work = layer.flops > 0 ? 1e-12 * layer.flops : 1e-9 * static_cast<double>(layer.bytes);
    race(state,
         work * static_cast<double>(calls),
         layer.flops > 0 ? "TFLOP/s" : "GB/s",
         ours,
         {*other},
         {.batch_seconds = 0.01, .warm_up_seconds = 0.03});
}

}  // namespace

void add(const Layer& layer, const std::string& suite) {
    const Registered added(
        suite + layer.name,
        is_first_cuda_card,
        [=](benchmark::State& state, const cubex::Device& device) { compare(state, device, layer); },
        5);
}

std::string crossed(const Extents& extents) {
    std::string name;
    for (const std::size_t extent : extents) name += (name.empty() ? "" : "x") + std::to_string(extent);
    return name;
}

}  // namespace bench
