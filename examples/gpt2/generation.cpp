#include "gpt2/generation.hpp"

#include <cubex/ops.hpp>

#include "gpt2/contract.hpp"
#include "gpt2_kernels.cubex.hpp"

namespace gpt2 {

namespace kernels = gpt2_kernels;
namespace ops = cubex::ops;
using cubex::Buffer;
using cubex::tensor;
using cubex::View;

// Takes tokens through the layers: the newest alone, or the first `rows` together.
class Generation::Pass {
public:
    Pass(Generation& text, const cubex::Stream& stream, std::size_t rows)
        : text_(text), stream_(stream), rows_(rows), width_(text.config_.width), state_(allocate(width_)) {
        const Config& config = text.config_;
        const Weights& weights = text.weights_;
        kernels::embed(stream,
            text.tokens_,
            text.position_,
            tensor(weights.words, {config.vocabulary, width_}),
            tensor(weights.places, {config.positions, width_}),
            tensor(state_, {rows, width_}));
        for (std::size_t i = 0; i < config.layers; ++i) {
            const Layer& layer = weights.layers[i];
            linear(layer.into_attention, normalised(layer.attention_norm), store, text.caches_[i], text.position_);
            linear(layer.from_attention, attention(text.caches_[i]), residual, state_);
            Buffer<float> inner = allocate(config.inner_width);
            linear(layer.into_inner, normalised(layer.inner_norm), gelu, inner);
            linear(layer.from_inner, inner, residual, state_);
        }
    }

    [[nodiscard]] Buffer<float> normalised(const Affine& norm) const {
        Buffer<float> result = allocate(width_);
        ops::layernorm(stream_,
            tensor(state_, {rows_, width_}),
            norm.weight,
            norm.bias,
            tensor(result, {rows_, width_}),
            text_.config_.epsilon);
        return result;
    }

private:
    [[nodiscard]] Buffer<float> allocate(std::size_t columns) const { return stream_.allocate<float>(rows_ * columns); }

    void linear(const Affine& layer, View<const float> x, Epilogue epilogue, View<float> output,
        View<const unsigned> row = {}) const {
        if (rows_ == 1) {
            kernels::project(stream_, x, layer.weight, layer.bias, epilogue, row, output);
            return;
        }
        const std::size_t inputs = x.size() / rows_;
        const std::size_t results = layer.bias.size();
        Buffer<float> sums = allocate(results);
        ops::matmul(stream_,
            tensor(x, {rows_, inputs}),
            tensor(layer.weight, {results, inputs}).permuted({1, 0}),
            tensor(sums, {rows_, results}));
        kernels::finish_rows(stream_, sums, layer.bias, epilogue, output);
    }

    [[nodiscard]] Buffer<float> attention(View<const float> cache) const {
        Buffer<float> result = allocate(width_);
        if (rows_ == 1) {
            kernels::attend(stream_, cache, text_.position_, result);
            return result;
        }
        // Attention takes its axes as batch, head, position and feature.
        const auto heads = [&](auto memory, std::size_t parts) {
            return tensor(memory, {rows_, parts, width_ / head_size, head_size}).permuted({1, 2, 0, 3});
        };
        const auto part = [&](std::size_t index) { return heads(cache, 3).slice(0, index, index + 1); };
        ops::attention(stream_, part(0), part(1), part(2), heads(result.view(), 1), {.causal = true});
        return result;
    }

    Generation& text_;
    cubex::Stream stream_;
    std::size_t rows_;
    std::size_t width_;
    Buffer<float> state_;
};

Generation::Generation(const cubex::Stream& stream, const Config& config, const Weights& weights,
    std::span<const unsigned> prompt, std::size_t count, Sampling sampling)
    : stream_(stream),
      config_(config),
      weights_(weights),
      tokens_(stream.allocate<unsigned>(prompt.size() + count)),
      position_(stream.upload({0U})),
      logits_(stream.allocate<float>(config.vocabulary)),
      choice_(stream.device().allocate_pinned<std::int64_t>(1)) {
    for (std::size_t i = 0; i < config.layers; ++i)
        caches_.push_back(stream.allocate<float>(tokens_.size() * 3 * config.width));
    stream.write(tokens_.view(0, prompt.size()), prompt);

    // All but the prompt's last token only fill the caches.
    const std::size_t known = prompt.size() - 1;
    if (known != 0) Pass(*this, stream, known);
    stream.fill(position_, static_cast<unsigned>(known));

    step_ = stream.device().record([&](const cubex::Stream& recording) {
        choose(recording, Pass(*this, recording, 1).normalised(weights.last_norm), sampling);
    });
}

void Generation::choose(const cubex::Stream& stream, View<const float> state, Sampling sampling) {
    kernels::project(stream, state, config_.is_tied ? weights_.words : weights_.head, {}, store, std::nullopt, logits_);
    if (sampling.temperature == 0) {
        ops::argmax(stream, logits_, choice_);
    } else {
        Buffer<float> scores = stream.allocate<float>(logits_.size());
        kernels::perturb(stream, logits_, position_, sampling.temperature, sampling.seed, scores);
        ops::argmax(stream, scores, choice_);
    }
    kernels::advance(stream, choice_, position_, tokens_);
}

unsigned Generation::next() {
    stream_.replay(step_);
    stream_.synchronize();
    return static_cast<unsigned>(choice_[0]);
}

}  // namespace gpt2
