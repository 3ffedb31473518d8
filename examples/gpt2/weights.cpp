#include "gpt2/weights.hpp"

namespace gpt2 {
namespace {

using models::Shape;

class Loader {
public:
    Loader(const std::filesystem::path& folder, const Config& config, const cubex::Stream& stream)
        : tensors_(models::read_safetensors(folder)), stream_(stream) {
        require_no_more_layers(tensors_, config);
    }

    cubex::Buffer<float> tensor(const std::string& name, const Shape& shape) {
        return stream_.upload(read_floats(tensors_.get(key_of(tensors_, name), shape)));
    }

    Affine norm(const std::string& name, std::size_t width) {
        return {tensor(name + ".weight", {width}), tensor(name + ".bias", {width})};
    }

    // The file has a column for each result.
    Affine linear(const std::string& name, std::size_t inputs, std::size_t results) {
        const cubex::Buffer<float> columns = tensor(name + ".weight", {inputs, results});
        cubex::Buffer<float> rows = stream_.allocate<float>(columns.size());
        cubex::ops::transpose(stream_,
            cubex::tensor(columns, {inputs, results}),
            cubex::tensor(rows, {results, inputs}));
        return {std::move(rows), tensor(name + ".bias", {results})};
    }

private:
    models::Tensors tensors_;
    cubex::Stream stream_;
};

}  // namespace

std::string key_of(const models::Tensors& tensors, std::string name) {
    const std::string body = "transformer.";
    if (name.starts_with(body)) name.erase(0, body.size());
    return tensors.all.contains(body + name) ? body + name : name;
}

void require_no_more_layers(const models::Tensors& tensors, const Config& config) {
    const std::string layers = std::to_string(config.layers);
    const std::string next = key_of(tensors, "h." + layers + ".ln_1.weight");
    if (tensors.all.contains(next))
        tensors.refuse(next, "there are more layers than the " + layers + " of config.json");
}

Weights read_weights(const std::filesystem::path& folder, const Config& config, const cubex::Stream& stream) {
    Loader tensors(folder, config, stream);
    const std::size_t width = config.width;
    Weights weights{.words = tensors.tensor("wte.weight", {config.vocabulary, width}),
        .places = tensors.tensor("wpe.weight", {config.positions, width}),
        .layers = {},
        .last_norm = tensors.norm("ln_f", width),
        .head = config.is_tied ? cubex::Buffer<float>() : tensors.tensor("lm_head.weight", {config.vocabulary, width})};
    const auto name = [](std::size_t layer, const char* part) { return "h." + std::to_string(layer) + "." + part; };
    for (std::size_t i = 0; i < config.layers; ++i) {
        weights.layers.push_back({tensors.norm(name(i, "ln_1"), width),
            tensors.linear(name(i, "attn.c_attn"), width, 3 * width),
            tensors.linear(name(i, "attn.c_proj"), width, width),
            tensors.norm(name(i, "ln_2"), width),
            tensors.linear(name(i, "mlp.c_fc"), width, config.inner_width),
            tensors.linear(name(i, "mlp.c_proj"), config.inner_width, width)});
    }
    return weights;
}

}  // namespace gpt2
