// The format: a length in 8 bytes, that much JSON to describe the tensors, and then their bytes.
#include <set>

#include "models/replace.hpp"
#include "models/tensors.hpp"

namespace models {
namespace {

// Of the tensors' bytes, there are `room` from `start` on.
Stored describe(const Path& path, const Json& entry, std::uint64_t start, std::uint64_t room) {
    using enum cubex::ops::WeightFormat;
    const std::map<std::string, cubex::ops::WeightFormat> known{{"F32", f32}, {"F16", f16}, {"BF16", bf16}};
    const auto [begin, end] = field<std::pair<std::uint64_t, std::uint64_t>>(entry, "data_offsets");
    Stored stored{path, field<std::string>(entry, "dtype"), {}, field<Shape>(entry, "shape"), start + begin,
        end - begin};
    if (end > room) throw std::runtime_error("the file is cut short, before its end");
    if (!known.contains(stored.type)) return stored;
    stored.format = known.at(stored.type);
    double bytes = stored.format == f32 ? 4 : 2;
    for (const std::size_t extent : stored.shape) bytes *= static_cast<double>(extent);
    if (begin > end || static_cast<double>(stored.bytes) != bytes)
        throw std::runtime_error("its offsets do not suit its shape");
    return stored;
}

void add_file(const Path& path, Tensors& tensors) {
    with_file(path, [&](std::istream& file) {
        constexpr std::uint64_t longest_header = 100'000'000;  // the format's own limit
        std::uint64_t length = 0;
        read_into(file, &length, 1);
        if (length > longest_header)
            throw std::runtime_error("it is not a safetensors file. If git made it, run git lfs pull");
        const std::uint64_t start = sizeof length + length;
        const std::uint64_t size = std::filesystem::file_size(path);
        if (start > size) throw std::runtime_error("it is cut short, within its header");
        std::string text(length, ' ');
        read_into(file, text.data(), length);
        const Json header = Json::parse(text);
        for (const auto& [name, entry] : header.items()) {
            try {
                if (name == "__metadata__")
                    tensors.metadata = entry;
                else
                    tensors.all[name] = describe(path, entry, start, size - start);
            } catch (const std::exception& error) {
                throw std::runtime_error("the tensor " + name + ": " + error.what());
            }
        }
    });
}

}  // namespace

Tensors read_safetensors(const Path& folder) {
    const Path whole = folder / "model.safetensors";
    const Path index = folder / "model.safetensors.index.json";
    const bool is_sharded = !std::filesystem::exists(whole) && std::filesystem::exists(index);
    std::set<Path> files{whole};
    if (is_sharded) {
        files.clear();
        with_file(index, [&](std::istream& file) {
            const Json json = Json::parse(file);
            for (const auto& [tensor, name] : field<std::map<std::string, std::string>>(json, "weight_map"))
                files.insert(folder / Path(name).filename());
        });
    }
    Tensors tensors(is_sharded ? index : whole, "config.json");
    for (const Path& file : files) add_file(file, tensors);
    return tensors;
}

Tensors read_safetensors_file(const Path& path) {
    Tensors tensors(path, "config.json");
    add_file(path, tensors);
    return tensors;
}

void write_safetensors(const Path& path, const std::vector<Saved>& tensors, const Json& metadata) {
    Json header{{"__metadata__", metadata}};
    std::uint64_t end = 0;
    for (const Saved& one : tensors) {
        std::uint64_t bytes = sizeof(float);
        for (const std::size_t extent : one.shape) bytes *= extent;
        header[one.name] = {{"dtype", "F32"}, {"shape", one.shape}, {"data_offsets", {end, end + bytes}}};
        end += bytes;
    }
    std::string text = header.dump();
    text.resize((text.size() + 7) / 8 * 8, ' ');
    replace_file(path, [&](std::ostream& file) {
        const auto write = [&](const auto& all) {
            file.write(reinterpret_cast<const char*>(all.data()),
                static_cast<std::streamsize>(std::span(all).size_bytes()));
        };
        write(std::array<std::uint64_t, 1>{text.size()});
        write(text);
        for (const Saved& one : tensors) write(one.values());
    });
}

}  // namespace models
