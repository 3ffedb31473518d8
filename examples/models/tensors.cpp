#include "models/tensors.hpp"

#include <cstring>

namespace models {

using cubex::ops::WeightFormat;

void Stored::append_to(std::vector<cubex::u8>& all) const {
    with_file(file, [&](std::istream& opened) {
        all.resize(all.size() + bytes);
        read_into(opened.seekg(static_cast<std::streamoff>(offset)), &all[all.size() - bytes], bytes);
    });
}

void Tensors::refuse(const std::string& name, const std::string& why) const {
    const Path& file = all.contains(name) ? all.at(name).file : source_;
    throw std::runtime_error(file.string() + ": the tensor " + name + ": " + why);
}

const Stored& Tensors::get(const std::string& name, const Shape& shape) const {
    if (!all.contains(name)) refuse(name, "it is missing, and " + needer_ + " needs it");
    const Stored& found = all.at(name);
    if (found.shape != shape)
        refuse(name, "its shape is " + Json(found.shape).dump() + ", and " + needer_ + " needs " + Json(shape).dump());
    if (!found.format) {
        refuse(name,
            "its type is " + found.type + ", and must be F32, F16 or BF16, or in GGUF Q4_0, Q8_0, Q4_K, Q6_K or MXFP4");
    }
    if (shape.size() == 1 && found.format > WeightFormat::bf16) refuse(name, "a vector cannot be quantised");
    return found;
}

std::vector<float> read_floats(const Stored& stored) {
    std::vector<cubex::u8> bytes;
    stored.append_to(bytes);
    const auto widened = [&]<class T> {
        std::vector<T> own(bytes.size() / sizeof(T));
        std::memcpy(static_cast<void*>(own.data()), bytes.data(), bytes.size());
        return std::vector<float>(own.begin(), own.end());
    };
    if (stored.format == WeightFormat::f16) return widened.operator()<cubex::f16>();
    return stored.format == WeightFormat::bf16 ? widened.operator()<cubex::bf16>() : widened.operator()<float>();
}

}  // namespace models
