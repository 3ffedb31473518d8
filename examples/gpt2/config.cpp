#include "gpt2/config.hpp"

#include "gpt2/contract.hpp"
#include "models/files.hpp"

namespace gpt2 {
namespace {

using namespace models;

constexpr std::size_t end_of_text = 50256;

}  // namespace

Config read_config(const Path& folder) {
    return with_file(folder / "config.json", [](std::istream& file) {
        const Json json = Json::parse(file);
        require<std::string>(json, "model_type", {"gpt2"});
        require<std::string>(json, "activation_function", {"gelu_new", "gelu_pytorch_tanh"});
        require(json, "scale_attn_weights", {true});
        require(json, "scale_attn_by_inverse_layer_idx", {false});

        const std::size_t width = positive(json, "n_embd");
        const Config config{.width = width,
            .inner_width = field(json, "n_inner", 4 * width),
            .layers = positive(json, "n_layer"),
            .positions = positive(json, "n_positions"),
            .vocabulary = positive(json, "vocab_size"),
            .first_token = field(json, "bos_token_id", end_of_text),
            .last_token = field(json, "eos_token_id", end_of_text),
            .epsilon = field(json, "layer_norm_epsilon", 1e-5),
            .is_tied = field(json, "tie_word_embeddings", true)};
        if (width != positive(json, "n_head") * head_size)
            throw std::runtime_error(R"("n_embd" must be 64 times "n_head")");
        if (config.inner_width == 0 || config.inner_width % 4 != 0)
            throw std::runtime_error(R"("n_inner" must be a positive multiple of 4)");
        return config;
    });
}

}  // namespace gpt2
