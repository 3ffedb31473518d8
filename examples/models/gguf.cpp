// The format: two counts, typed metadata, each tensor's name, shape, type and offset, and then their aligned bytes.
#include "models/tensors.hpp"

namespace models {
namespace {

using cubex::ops::WeightFormat;
using std::uint32_t, std::uint64_t;

class GgufHeader {
public:
    GgufHeader(std::istream& file, uint64_t size) : file_(file), size_(size) {}

    template <class T> T next() {
        T value{};
        read_into(file_, &value, 1);
        return value;
    }

    // Of things that each take a byte or more. No model comes near the limit.
    uint64_t count() {
        constexpr uint64_t most = 1 << 24;
        const auto given = next<uint64_t>();
        if (given > size_) throw std::runtime_error("it is cut short");
        if (given > most)
            throw std::runtime_error("its header has a list or a text longer than " + std::to_string(most));
        return given;
    }

    std::string text() {
        std::string all(count(), ' ');
        read_into(file_, all.data(), all.size());
        return all;
    }

    // A signed number that is not negative is taken as unsigned, as it is in JSON.
    Json value(uint32_t type, int depth = 0) {
        const auto whole = [](std::int64_t number) {
            return number < 0 ? Json(number) : Json(static_cast<uint64_t>(number));
        };
        switch (type) {
            case 0: return next<std::uint8_t>();
            case 1: return whole(next<std::int8_t>());
            case 2: return next<std::uint16_t>();
            case 3: return whole(next<std::int16_t>());
            case 4: return next<uint32_t>();
            case 5: return whole(next<std::int32_t>());
            case 6: return next<float>();
            case 7: return next<std::uint8_t>() != 0;
            case 8: return text();
            case 9: return list(depth + 1);
            case 10: return next<uint64_t>();
            case 11: return whole(next<std::int64_t>());
            case 12: return next<double>();
            default: throw std::runtime_error("its metadata has the unknown type " + std::to_string(type));
        }
    }

    Stored tensor(const Path& path) {
        const auto rank = next<uint32_t>();
        if (rank == 0 || rank > 4) throw std::runtime_error("it has " + std::to_string(rank) + " axes");
        Shape shape(rank);
        for (std::size_t axis = rank; axis-- > 0;) shape[axis] = next<uint64_t>();
        const auto type = next<uint32_t>();
        Stored stored{path, "number " + std::to_string(type), {}, shape, next<uint64_t>()};

        using enum WeightFormat;
        const std::map<uint32_t, WeightFormat> known{{0, f32}, {1, f16}, {2, q4_0}, {8, q8_0}, {12, q4_k}, {14, q6_k},
            {30, bf16}, {39, mxfp4}};
        const std::map<uint32_t, const char*> others{{3, "Q4_1"}, {6, "Q5_0"}, {7, "Q5_1"}, {10, "Q2_K"}, {11, "Q3_K"},
            {13, "Q5_K"}, {20, "IQ4_NL"}, {23, "IQ4_XS"}};
        if (others.contains(type)) stored.type = others.at(type);
        if (!known.contains(type)) return stored;
        stored.format = known.at(type);
        double elements = 1;
        for (const std::size_t extent : shape) elements *= static_cast<double>(extent);
        if (elements > 0x1p40 || elements == 0) throw std::runtime_error("its shape is " + Json(shape).dump());
        const uint64_t rows = static_cast<uint64_t>(elements) / shape.back();
        stored.bytes = rows * cubex::ops::weight_row_bytes(known.at(type), shape.back());
        return stored;
    }

private:
    Json list(int depth) {
        if (depth > 4) throw std::runtime_error("its metadata has lists nested more than 4 deep");
        const auto type = next<uint32_t>();
        Json all = Json::array();
        for (uint64_t left = count(); left > 0; --left) all.push_back(value(type, depth));
        return all;
    }

    std::istream& file_;
    uint64_t size_;
};

}  // namespace

Gguf read_gguf(const Path& path) {
    return with_file(path, [&](std::istream& file) {
        const uint64_t size = std::filesystem::file_size(path);
        GgufHeader header(file, size);
        if (header.next<std::array<char, 4>>() != std::array{'G', 'G', 'U', 'F'})
            throw std::runtime_error("it is neither a folder nor a GGUF file. If git made it, run git lfs pull");
        if (const auto version = header.next<uint32_t>(); version != 2 && version != 3)
            throw std::runtime_error("its version is " + std::to_string(version) +
                                     ", and must be 2 or 3, little-endian");
        const uint64_t tensors = header.count();
        Gguf gguf{Json::object(), {path, "the metadata"}};
        for (uint64_t left = header.count(); left > 0; --left) {
            const std::string key = header.text();
            gguf.metadata[key] = header.value(header.next<uint32_t>());
        }
        for (uint64_t left = tensors; left > 0; --left) {
            const std::string name = header.text();
            try {
                gguf.tensors.all[name] = header.tensor(path);
            } catch (const std::exception& error) {
                throw std::runtime_error("the tensor " + name + ": " + error.what());
            }
        }
        gguf.metadata.emplace("general.alignment", 32U);
        const uint64_t alignment = positive(gguf.metadata, "general.alignment");
        const uint64_t start = (static_cast<uint64_t>(file.tellg()) + alignment - 1) / alignment * alignment;
        for (auto& [name, stored] : gguf.tensors.all) {
            if (stored.offset > size || start + stored.offset + stored.bytes > size)
                throw std::runtime_error("the tensor " + name + ": the file is cut short, before its end");
            stored.offset += start;
        }
        return gguf;
    });
}

}  // namespace models
