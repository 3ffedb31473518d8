// The processes that train together, each on its share of a batch (data parallelism).
#pragma once
#include <cubex/runtime.hpp>
#include <functional>

namespace gpt2 {

struct Ranks {
    cubex::Device device;
    std::size_t rank = 0;
    std::size_t count = 1;
    /// Replaces the values by their sums over the ranks, in the order of the device's stream.
    std::function<void(const cubex::View<float>&)> add_up = [](const cubex::View<float>&) {};
    std::string link{};  ///< names what does that
};

/// The whole program. It throws if it fails.
void train(int argc, char** argv, const Ranks& ranks);

}  // namespace gpt2
