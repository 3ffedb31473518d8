// An operation on either back end of a card, beside its peers on CUDA.
#pragma once
#include <cubex/interop/cuda.hpp>
#include <cubex/ops.hpp>
#include <memory>

#include "support/race.hpp"

namespace bench {

// It owns its operands, which are the same on every device.
struct Match {
    std::function<void()> run;
    std::function<std::vector<double>()> results;  // some of them, which it then spoils
    // Asked only of a match on CUDA. They write the same output, and there are none if their library is missing.
    std::function<std::vector<Contender>()> peers;
    double bytes;  // that must be read and written
};

inline void add_match(const std::string& name, const char* peer,
                      const std::function<Match(const cubex::Device&)>& make) {
    const auto body = [=](benchmark::State& state, const cubex::Device& device) {
        const Match ours = make(device);
        const Match theirs = is_first_cuda_gpu(device) ? ours : make(cubex::Device::open("cuda"));
        const std::vector<Contender> peers = theirs.peers();
        if (peers.empty()) return state.SkipWithMessage(std::string("there is no ") + peer);
        peers[0].queue();
        peers[0].wait();
        const std::vector<double> expected = theirs.results();
        ours.run();
        const std::vector<double> found = ours.results();
        if (!check(
                state,
                found.size(),
                2e-2,
                [&](std::size_t i) { return found[i]; },
                [&](std::size_t i) { return expected.at(i); }))
            return;
        state.SetLabel(peer);
        race(state,
             1e-9 * ours.bytes,
             "GB/s",
             on(device, ours.run),
             peers,
             {.batch_seconds = 0.005, .warm_up_seconds = 0.03});
    };
    const Registered added("science/" + name, is_first_cuda_card, body, 5);
}

template <class T> using Held = std::shared_ptr<cubex::Buffer<T>>;
template <class T> Held<T> hold(cubex::Buffer<T> buffer) {
    return std::make_shared<cubex::Buffer<T>>(std::move(buffer));
}

template <class T> Held<T> noise(const cubex::Device& device, std::size_t count, cubex::u64 seed = 0) {
    const Held<T> all = hold(device.allocate<T>(count));
    if constexpr (std::is_integral_v<T>) {
        cubex::ops::random_bits(device.stream(), *all, {seed});
    } else {
        cubex::ops::uniform(device.stream(), *all, {seed}, -1, 1);
    }
    return all;
}

// Some elements at each end of the first `count`.
template <class T> auto ends_of(const cubex::Device& device, const Held<T>& output, std::size_t count) {
    return [=] {
        const std::size_t some = std::min<std::size_t>(count, 20'000);
        std::vector<double> ends;
        for (const std::size_t first : {std::size_t{0}, count - some}) {
            for (const T one : output->view(first, some).download()) ends.push_back(static_cast<double>(one));
        }
        device.stream().fill(*output, T{77});
        device.stream().synchronize();
        return ends;
    };
}

template <class T> void* pointer_to(const cubex::Device& device, const Held<T>& held) {
    return cubex::cuda_pointer(device.stream(), held->view());
}

}  // namespace bench
