#include "gpt2/weights.hpp"

#include <cubex/ops.hpp>
#include <numeric>

#include "gpt2/files.hpp"

namespace gpt2 {
namespace {

using Shape = std::vector<std::size_t>;

// The format: a length in 8 bytes, that much JSON to describe the tensors, and then their bytes.
class Safetensors {
public:
    Safetensors(std::istream& file, const cubex::Stream& stream) : file_(file), stream_(stream) {
        constexpr std::uint64_t longest_header = 100'000'000;  // the format's own limit
        const auto size = static_cast<std::uint64_t>(file.seekg(0, std::ios::end).tellg());
        const std::uint64_t length = read<std::uint64_t>(0, 1)[0];
        if (length > longest_header)
            throw std::runtime_error("it is not a safetensors file. If git made it, run git lfs pull");
        start_ = sizeof length + length;
        if (start_ > size) throw std::runtime_error("it is cut short, within its header");
        bytes_ = size - start_;
        header_ = Json::parse(read<char>(sizeof length, length));
    }

    // A model that was saved with its head has the rest under "transformer".
    [[nodiscard]] const Json* find(const std::string& name) const {
        for (const std::string& key : {name, "transformer." + name}) {
            if (header_.contains(key)) return &header_[key];
        }
        return nullptr;
    }

    cubex::Buffer<float> tensor(const std::string& name, const Shape& shape) try {
        const Json* entry = find(name);
        if (entry == nullptr) throw std::runtime_error("it is missing, and config.json needs it");
        if (const auto found = field<Shape>(*entry, "shape"); found != shape)
            throw std::runtime_error("its shape is " + Json(found).dump() + ", and config.json needs " +
                                     Json(shape).dump());
        const std::size_t count = std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
        const auto type = field<std::string>(*entry, "dtype");
        if (type == "F32") return upload<float>(*entry, count);
        cubex::Buffer<float> widened = stream_.allocate<float>(count);
        if (type == "F16") {
            cubex::ops::cast(stream_, upload<cubex::f16>(*entry, count), widened);
        } else if (type == "BF16") {
            cubex::ops::cast(stream_, upload<cubex::bf16>(*entry, count), widened);
        } else {
            throw std::runtime_error("its type is " + type + ", and must be F32, F16 or BF16");
        }
        return widened;
    } catch (const std::exception& error) {
        throw std::runtime_error("the tensor " + name + ": " + error.what());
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
    template <class T> std::vector<T> read(std::uint64_t offset, std::size_t count) {
        std::vector<T> values(count);
        file_.seekg(static_cast<std::streamoff>(offset));
        if (!file_.read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(count * sizeof(T))))
            throw std::runtime_error("it is cut short");
        return values;
    }

    template <class T> cubex::Buffer<T> upload(const Json& entry, std::size_t count) {
        const auto [begin, end] = field<std::pair<std::uint64_t, std::uint64_t>>(entry, "data_offsets");
        if (begin > end || end - begin != count * sizeof(T))
            throw std::runtime_error("its offsets do not suit its shape");
        if (end > bytes_) throw std::runtime_error("the file is cut short, before its end");
        return stream_.upload(read<T>(start_ + begin, count));
    }

    std::istream& file_;
    cubex::Stream stream_;
    Json header_;
    std::uint64_t start_ = 0;  // of the tensors' bytes
    std::uint64_t bytes_ = 0;
};

}  // namespace

Weights read_weights(const Path& folder, const Config& config, const cubex::Stream& stream) {
    return with_file(folder / "model.safetensors", [&](std::istream& file) {
        Safetensors tensors(file, stream);
        const std::size_t width = config.width;
        Weights weights{.words = tensors.tensor("wte.weight", {config.vocabulary, width}),
            .places = tensors.tensor("wpe.weight", {config.positions, width}),
            .layers = {},
            .last_norm = tensors.norm("ln_f", width),
            .head = config.is_tied ? cubex::Buffer<float>()
                                   : tensors.tensor("lm_head.weight", {config.vocabulary, width})};
        const auto name = [](std::size_t layer, const char* part) { return "h." + std::to_string(layer) + "." + part; };
        if (tensors.find(name(config.layers, "ln_1.weight")) != nullptr)
            throw std::runtime_error("it has more layers than the " + std::to_string(config.layers) +
                                     " of config.json");
        for (std::size_t i = 0; i < config.layers; ++i) {
            weights.layers.push_back({tensors.norm(name(i, "ln_1"), width),
                tensors.linear(name(i, "attn.c_attn"), width, 3 * width),
                tensors.linear(name(i, "attn.c_proj"), width, width),
                tensors.norm(name(i, "ln_2"), width),
                tensors.linear(name(i, "mlp.c_fc"), width, config.inner_width),
                tensors.linear(name(i, "mlp.c_proj"), config.inner_width, width)});
        }
        return weights;
    });
}

}  // namespace gpt2
