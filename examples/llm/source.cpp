#include "llm/source.hpp"

#include <cmath>
#include <numbers>

namespace llm {
namespace {

using namespace models;

// What each kind of file calls a setting or a tensor.
struct Names {
    const char *width, *inner_width, *layers, *heads, *key_heads, *head_size, *positions, *epsilon;
    const char *words, *last_norm, *head, *layer;
    std::array<const char*, 9> parts;  // in the order of StoredLayer
};
constexpr Names in_folder{"hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads",
    "num_key_value_heads", "head_dim", "max_position_embeddings", "rms_norm_eps",
    "model.embed_tokens", "model.norm", "lm_head", "model.layers.",
    {"input_layernorm", "self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj", "self_attn.o_proj",
        "post_attention_layernorm", "mlp.gate_proj", "mlp.up_proj", "mlp.down_proj"}};
constexpr Names in_gguf{"llama.embedding_length", "llama.feed_forward_length", "llama.block_count",
    "llama.attention.head_count", "llama.attention.head_count_kv", "llama.attention.key_length", "llama.context_length",
    "llama.attention.layer_norm_rms_epsilon",
    "token_embd", "output_norm", "output", "blk.",
    {"attn_norm", "attn_q", "attn_k", "attn_v", "attn_output", "ffn_norm", "ffn_gate", "ffn_up", "ffn_down"}};

std::size_t positive_or(const Json& json, const char* key, std::size_t otherwise) {
    return field(json, key, Json()).is_null() ? otherwise : positive(json, key);
}

Config read_sizes(const Json& json, const Names& names, double base, double stretch) {
    Config config;
    config.width = positive(json, names.width);
    config.inner_width = positive(json, names.inner_width);
    config.layers = positive(json, names.layers);
    config.heads = positive(json, names.heads);
    config.key_heads = positive_or(json, names.key_heads, config.heads);
    config.head_size = positive_or(json, names.head_size, config.width / config.heads);
    config.positions = positive(json, names.positions);
    config.epsilon = field(json, names.epsilon, 1e-6);
    if (config.heads % config.key_heads != 0)
        throw std::runtime_error(Json(names.heads).dump() + " must be a multiple of " + Json(names.key_heads).dump());
    if (config.head_size == 0 || config.head_size > 128 || config.head_size % 8 != 0)
        throw std::runtime_error("its heads have " + std::to_string(config.head_size) +
                                 ", and must have a multiple of 8 up to 128");
    if (!(base > 0 && stretch > 0))
        throw std::runtime_error("the base and the factor of its rotary embedding must be positive");
    for (std::size_t i = 0; i < config.head_size; i += 2) {
        const double power = static_cast<double>(i) / static_cast<double>(config.head_size);
        config.frequencies.push_back(static_cast<float>(std::pow(base, -power) / stretch));
    }
    return config;
}

// Llama 3.1 slows the waves that are long beside the positions it was first trained on, and blends those between.
void slow_long_waves(std::vector<float>& frequencies, const Json& rope) {
    const auto low = field<double>(rope, "low_freq_factor");
    const auto high = field<double>(rope, "high_freq_factor");
    for (float& frequency : frequencies) {
        const double turns =
            field<double>(rope, "original_max_position_embeddings") * frequency / (2 * std::numbers::pi);
        const double kept = std::clamp((turns - low) / (high - low), 0.0, 1.0);
        frequency *= static_cast<float>(kept + (1 - kept) / field<double>(rope, "factor"));
    }
}

void add_last_tokens(Config& config, const Json& json, const char* key) {
    if (field(json, key, Json()).is_array()) {
        config.last_tokens.merge(field<std::set<std::size_t>>(json, key));
    } else {
        config.last_tokens.insert(field(json, key, config.vocabulary));
    }
}

// Takes each tensor out of the list, so that one which would be ignored shows.
void find_tensors(Source& source, Tensors& tensors, const Names& names, bool is_tied) {
    const Config& config = source.config;
    const auto take = [&](const std::string& name, const Shape& shape) {
        Stored found = tensors.get(name + ".weight", shape);
        tensors.all.erase(name + ".weight");
        return found;
    };
    const std::size_t width = config.width;
    const std::size_t queries = config.heads * config.head_size;
    const std::size_t keys = config.key_heads * config.head_size;
    source.words = take(names.words, {config.vocabulary, width});
    source.last_norm = take(names.last_norm, {width});
    if (!is_tied) source.head = take(names.head, {config.vocabulary, width});
    for (std::size_t i = 0; i < config.layers; ++i) {
        const auto name = [&](std::size_t part) {
            return names.layer + std::to_string(i) + '.' + names.parts.at(part);
        };
        source.layers.push_back({take(name(0), {width}), take(name(1), {queries, width}), take(name(2), {keys, width}),
            take(name(3), {keys, width}), take(name(4), {width, queries}), take(name(5), {width}),
            take(name(6), {config.inner_width, width}), take(name(7), {config.inner_width, width}),
            take(name(8), {width, config.inner_width})});
        if (source.layers.back().gate.format != source.layers.back().up.format)
            tensors.refuse(name(7) + ".weight", "it must have the type of its gate");
    }
    for (const auto& [name, stored] : tensors.all) {
        if (!name.starts_with(names.head) && !name.ends_with("rotary_emb.inv_freq"))
            tensors.refuse(name, "a Llama of " + std::to_string(config.layers) + " layers has no use for it");
    }
}

Source read_folder(const Path& folder) {
    bool is_tied = false;
    Config config = with_file(folder / "config.json", [&](std::istream& file) {
        const Json json = Json::parse(file);
        require<std::string>(json, "model_type", {"llama", "mistral"});
        require<std::string>(json, "hidden_act", {"silu"});
        const Json rope = field(json, "rope_parameters", field(json, "rope_scaling", Json::object()));
        for (const char* key : {"rope_type", "type"}) require<std::string>(rope, key, {"default", "linear", "llama3"});
        const auto scaling = field(rope, "rope_type", field<std::string>(rope, "type", "default"));
        Config read = read_sizes(json, in_folder, field(rope, "rope_theta", field(json, "rope_theta", 1e4)),
            scaling == "linear" ? field<double>(rope, "factor") : 1);
        if (scaling == "llama3") slow_long_waves(read.frequencies, rope);
        read.vocabulary = positive(json, "vocab_size");
        read.window = positive_or(json, "sliding_window", 0);
        add_last_tokens(read, json, "eos_token_id");
        is_tied = field(json, "tie_word_embeddings", false);
        return read;
    });
    const auto if_there = [&](const char* name, const auto& use) {
        if (std::filesystem::exists(folder / name)) with_file(folder / name, use);
    };
    if_there("generation_config.json",
        [&](std::istream& file) { add_last_tokens(config, Json::parse(file), "eos_token_id"); });
    if_there("tokenizer_config.json", [&](std::istream& file) {
        const Json found = field(Json::parse(file), "chat_template", Json(""));
        config.chat_template = (found.is_array() ? found.at(0).at("template") : found).get<std::string>();
    });
    if_there("chat_template.jinja", [&](std::istream& file) { std::getline(file, config.chat_template, '\0'); });

    Source source{config, Tokenizer(folder, config.vocabulary)};
    Tensors tensors = read_safetensors(folder);
    find_tensors(source, tensors, in_folder, is_tied);
    return source;
}

Source read_file(const Path& path) {
    Gguf gguf = read_gguf(path);
    const Json& json = gguf.metadata;
    Source source = with_file(path, [&](std::istream& /*file*/) {
        require<std::string>(json, "general.architecture", {"llama"});
        require<std::string>(json, "llama.rope.scaling.type", {"none", "linear"});
        require<std::size_t>(json, "split.count", {1, 0});
        Config config = read_sizes(json, in_gguf, field(json, "llama.rope.freq_base", 1e4),
            field(json, "llama.rope.scaling.factor", 1.0));
        require(json, "llama.rope.dimension_count", {config.head_size});
        Tokenizer tokenizer(json);
        config.vocabulary = tokenizer.size();
        config.is_interleaved = true;
        config.chat_template = field<std::string>(json, "tokenizer.chat_template", "");
        for (const char* key : {"tokenizer.ggml.eos_token_id", "tokenizer.ggml.eot_token_id"})
            add_last_tokens(config, json, key);
        return Source{std::move(config), std::move(tokenizer)};
    });
    if (const std::string name = "rope_freqs.weight"; gguf.tensors.all.contains(name)) {
        std::vector<float>& frequencies = source.config.frequencies;
        const std::vector<float> divisors = read_floats(gguf.tensors.get(name, {frequencies.size()}));
        std::ranges::transform(frequencies, divisors, frequencies.begin(), std::divides{});
        gguf.tensors.all.erase(name);
    }
    find_tensors(source, gguf.tensors, in_gguf, !gguf.tensors.all.contains("output.weight"));
    return source;
}

}  // namespace

Source read_source(const Path& path) {
    return std::filesystem::is_directory(path) ? read_folder(path) : read_file(path);
}

}  // namespace llm
