// A model in training. All its tensors lie in one buffer, and their gradients and moments likewise in others.
#pragma once
#include "gpt2/config.hpp"
#include "models/tensors.hpp"

namespace gpt2 {

/// Where a tensor lies in each of those buffers.
struct Slot {
    std::string name;  ///< as transformers has it
    models::Shape shape;
    std::size_t first = 0;
    std::size_t size = 0;

    template <class T> [[nodiscard]] cubex::View<T> in(const cubex::View<T>& all) const {
        return all.view(first, size);
    }
};

/// Of a norm, or of a linear layer with a column for each result.
struct AffineSlots {
    Slot weight, bias;
};

struct LayerSlots {
    AffineSlots attention_norm, into_attention, from_attention, inner_norm, into_inner, from_inner;
};

class Model {
public:
    /// Everything is zero.
    Model(const Config& shape, const cubex::Stream& queue);

    /// As GPT-2 began.
    void randomise(unsigned seed);
    /// Throws unless they match the config.
    void load(const models::Tensors& tensors);

    Config config;
    cubex::Stream stream;
    std::vector<Slot> slots;
    Slot words, places, head;  ///< the head may be the words
    std::vector<LayerSlots> layers;
    AffineSlots last_norm;
    /// Rows of zeros follow the words and the head up to this many, so that the logits' rows are aligned.
    std::size_t padded_vocabulary;

    cubex::Buffer<float> weights, means, squares;
    cubex::Buffer<float> gradients;  ///< and after them the loss, so that one sum over the ranks takes both
    std::vector<float> losses;       ///< of each step so far

private:
    Slot add(const std::string& name, const models::Shape& shape, std::size_t room = 0);

    std::size_t size_ = 0;
};

}  // namespace gpt2
