// A model's config.json.
#pragma once
#include <filesystem>

namespace gpt2 {

struct Config {
    std::size_t width;
    std::size_t inner_width;
    std::size_t layers;
    std::size_t positions;
    std::size_t vocabulary;
    std::size_t first_token;  ///< stands for an empty prompt
    std::size_t last_token;   ///< ends a text
    double epsilon;
    bool is_tied;  ///< the words' embeddings also make the logits
};

/// Throws for a model that this program would run wrongly.
Config read_config(const std::filesystem::path& folder);

}  // namespace gpt2
