// What a model's files say, checked against each other before any weights are read.
#pragma once
#include <set>

#include "models/tensors.hpp"
#include "models/tokenizer.hpp"

namespace llm {

struct Config {
    std::size_t width = 0;
    std::size_t inner_width = 0;
    std::size_t layers = 0;
    std::size_t heads = 0;
    std::size_t key_heads = 0;
    std::size_t head_size = 0;
    std::size_t positions = 0;
    std::size_t vocabulary = 0;
    std::size_t window = 0;
    double epsilon = 0;
    std::vector<float> frequencies;  ///< of the rotary embedding
    bool is_interleaved = false;     ///< it turns neighbours, and not halves
    std::set<std::size_t> last_tokens;
    std::string chat_template;
};

struct StoredLayer {
    models::Stored attention_norm, query, key, value, from_attention, inner_norm, gate, up, down;
};

struct Source {
    Config config;
    models::Tokenizer tokenizer;
    models::Stored words{}, last_norm{};
    std::optional<models::Stored> head{};  ///< none if it is tied to the words
    std::vector<StoredLayer> layers{};
};

/// Of a Hugging Face folder or a GGUF file. Throws for a model that this program would run wrongly.
Source read_source(const models::Path& path);

}  // namespace llm
