// A race with hand-written CUDA, once the results agree.
#pragma once
#include <cubex/interop/cuda.hpp>

#include "support/race.hpp"
#include "zero_cost/peers.hpp"

namespace peer {

// A peer works on cubex's own memory, since where that lies changes a kernel's speed.
template <class T> T* address(cubex::Buffer<T>& buffer) {
    return cubex::cuda_pointer(cubex::Device::open("cuda").stream(), buffer);
}

// `scale` brings the results near 1, where the tolerance is.
template <class T>
void compare(benchmark::State& state, const cubex::Device& device, cubex::Buffer<T>& result, double scale, double work,
             const char* unit, const std::function<void()>& ours, const std::function<void()>& theirs) {
    const std::vector<T> before = result.download();
    ours();
    const std::vector<T> found = result.download();
    device.stream().write(result, before);
    theirs();
    wait();
    const std::vector<T> expected = result.download();
    const auto of = [=](const std::vector<T>& values) {
        return [&values, scale](std::size_t i) { return scale * static_cast<double>(values[i]); };
    };
    if (!bench::check(state,
                      found.size(),
                      std::is_integral_v<T> ? 0
                      : sizeof(T) == 2      ? 1e-2
                                            : 1e-3,
                      of(found),
                      of(expected)))
        return;
    bench::race(state, work, unit, bench::on(device, ours), {{theirs, wait}});
}

}  // namespace peer
