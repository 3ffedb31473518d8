// A Llama on a device: its weights, its paged KV cache, and one pass of a batch through them.
#pragma once
#include "llm/source.hpp"

namespace llm {

inline constexpr std::size_t page_slots = 16;

/// All on the device, so that one graph serves every step of the same size.
struct Batch {
    using Words = cubex::View<const unsigned>;
    Words tokens, positions, slots;  ///< for each token; a slot counts from the start of the cache
    Words offsets, lengths;          ///< as `ops::Sequences` has them
    cubex::Tensor<const unsigned, 2> pages;
};

class Model {
public:
    /// With `may_round` the cache is of bf16, and tensor cores may take operands as that. Otherwise all is f32.
    Model(const Source& source, const cubex::Stream& stream, std::size_t pages, bool may_round);

    /// Fills the cache for the batch's tokens, and gives the logits that follow each sequence.
    void run(const cubex::Stream& stream, const Batch& batch, const cubex::Tensor<float, 2>& logits);

private:
    struct Layer {
        cubex::Buffer<float> attention_norm, inner_norm;
        std::vector<cubex::ops::Weights> projections;  // of the query, the key and the value: one, if their types agree
        cubex::ops::Weights from_attention, into_inner, from_inner;
        cubex::Buffer<float> exact_cache;
        cubex::Buffer<cubex::bf16> rounded_cache;
    };

    template <class T>
    void attend(const cubex::Stream& stream, const Batch& batch, const cubex::Tensor<float, 2>& projected,
        cubex::Buffer<T>& cache, cubex::View<T> mixed) const;

    Config config_;
    bool may_round_;
    cubex::ops::Weights words_;
    std::optional<cubex::ops::Weights> head_;
    cubex::Buffer<float> last_norm_, frequencies_;
    std::vector<Layer> layers_;
};

}  // namespace llm
