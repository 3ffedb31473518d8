// A model's model.safetensors, on the device in f32.
#pragma once
#include "gpt2/config.hpp"
#include "models/tensors.hpp"

namespace gpt2 {

/// Of a norm, or of a linear layer with a row for each result.
struct Affine {
    cubex::Buffer<float> weight;
    cubex::Buffer<float> bias;
};

struct Layer {
    Affine attention_norm;
    Affine into_attention;  ///< gives a query, a key and a value
    Affine from_attention;
    Affine inner_norm;
    Affine into_inner;
    Affine from_inner;
};

struct Weights {
    cubex::Buffer<float> words;
    cubex::Buffer<float> places;
    std::vector<Layer> layers;
    Affine last_norm;
    cubex::Buffer<float> head;  ///< empty if it is tied to the words
};

/// A model that was saved with its head has the rest under "transformer", and `name` may be either.
std::string key_of(const models::Tensors& tensors, std::string name);
void require_no_more_layers(const models::Tensors& tensors, const Config& config);

/// Throws if the file is damaged, or does not match the config.
Weights read_weights(const std::filesystem::path& folder, const Config& config, const cubex::Stream& stream);

}  // namespace gpt2
