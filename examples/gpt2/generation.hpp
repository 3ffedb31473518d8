// One text, a token at a time.
#pragma once
#include <span>

#include "gpt2/weights.hpp"

namespace gpt2 {

struct Sampling {
    float temperature = 0;  ///< 0 takes the likeliest token
    unsigned seed = 0;
};

class Generation {
public:
    /// Takes in the prompt, which must not be empty, and leaves room for `count` calls of `next`. The weights must
    /// outlive it.
    Generation(const cubex::Stream& stream, const Config& config, const Weights& weights,
        std::span<const unsigned> prompt, std::size_t count, Sampling sampling);

    unsigned next();
    /// Those from which the last token was chosen.
    [[nodiscard]] std::vector<float> logits() const { return logits_.download(); }

private:
    class Pass;

    void choose(const cubex::Stream& stream, cubex::View<const float> state, Sampling sampling);

    cubex::Stream stream_;
    Config config_;
    const Weights& weights_;
    cubex::Buffer<unsigned> tokens_;
    cubex::Buffer<unsigned> position_;          // of the newest token, which the layers have not yet seen
    std::vector<cubex::Buffer<float>> caches_;  // for each layer and position, a query, a key and a value
    cubex::Buffer<float> logits_;
    cubex::PinnedBuffer<std::int64_t> choice_;
    cubex::Graph step_;
};

}  // namespace gpt2
