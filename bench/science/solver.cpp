// Steps of the Poisson example's conjugate gradients on Vulkan, beside the same on CUDA.
#include "science/match.hpp"
#include "solvers.cubex.hpp"

namespace {

using namespace bench;
using cubex::Device, cubex::f32, cubex::u32;

constexpr u32 turns = 200;

Contender solver(const Device& device, std::size_t size, bool is_graph) {
    const Held<f32> charge = noise<f32>(device, size * size);
    const Held<f32> u = hold(device.allocate<f32>(size * size));
    const Held<u32> taken = hold(device.allocate<u32>(1));
    const auto solve = [=](const cubex::Stream& stream) {
        solvers::conjugate_gradients(stream, *charge, size, 0, turns, *u, *taken);
    };
    solve(device.stream());
    if (taken->download()[0] != turns) throw std::runtime_error("the solver stopped early");
    if (!is_graph) return on(device, [=] { solve(device.stream()); });
    return on(device, [device, graph = device.record(solve)] { device.stream().replay(graph); });
}

bool is_vulkan_of_cuda_card(const Device& device) { return is_first_cuda_card(device) && !is_first_cuda_gpu(device); }

[[maybe_unused]] const bool registered = [] {
    for (const std::size_t size : {256U, 1024U}) {
        for (const bool is_graph : {false, true}) {
            const auto body = [=](benchmark::State& state, const Device& device) {
                state.SetLabel("the same on CUDA");
                race(state,
                     turns,
                     "steps/s",
                     solver(device, size, is_graph),
                     {solver(Device::open("cuda"), size, is_graph)},
                     {.batch_seconds = 0.01, .warm_up_seconds = 0.05});
            };
            const Registered added("science/solver/" + std::to_string(size) + (is_graph ? "/graph" : "/stream"),
                                   is_vulkan_of_cuda_card,
                                   body,
                                   5);
        }
    }
    return true;
}();

}  // namespace
