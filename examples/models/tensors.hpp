// Where a model's tensors lie in its files. Reading a header allocates nothing for their data.
#pragma once
#include <cubex/ops.hpp>
#include <functional>
#include <map>

#include "models/files.hpp"

namespace models {

using Shape = std::vector<std::size_t>;

struct Stored {
    Path file;
    std::string type;
    std::optional<cubex::ops::WeightFormat> format;  ///< none if its type cannot be read
    Shape shape;
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;

    void append_to(std::vector<cubex::u8>& all) const;
};

class Tensors {
public:
    /// `source` is the file that a missing tensor is blamed on, and `needer` whatever gives the shapes.
    Tensors(Path source, std::string needer) : source_(std::move(source)), needer_(std::move(needer)) {}

    /// Throws unless it is there, of that shape and of a known type.
    [[nodiscard]] const Stored& get(const std::string& name, const Shape& shape) const;
    [[noreturn]] void refuse(const std::string& name, const std::string& why) const;

    std::map<std::string, Stored> all;
    Json metadata;  ///< of a safetensors file

private:
    Path source_;
    std::string needer_;
};

/// Of a Hugging Face folder: model.safetensors, or the files that model.safetensors.index.json lists.
Tensors read_safetensors(const Path& folder);
Tensors read_safetensors_file(const Path& path);

/// A tensor of f32, whose values are asked for only as it is written.
struct Saved {
    std::string name;
    Shape shape;
    std::function<std::vector<float>()> values;
};
/// Replaces the file atomically. The metadata are strings.
void write_safetensors(const Path& path, const std::vector<Saved>& tensors, const Json& metadata);

struct Gguf {
    Json metadata;
    Tensors tensors;
};
Gguf read_gguf(const Path& path);

/// Of a tensor of f32, f16 or bf16.
std::vector<float> read_floats(const Stored& stored);

}  // namespace models
