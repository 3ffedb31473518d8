// Reading the files of a model, so that every failure names its file.
#pragma once
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

namespace models {

using Json = nlohmann::json;
using Path = std::filesystem::path;

/// Gives `use(stream)` for the opened file, and puts the file's name before whatever that throws.
template <class Use> auto with_file(const Path& path, const Use& use) try {
    if (std::filesystem::is_directory(path)) throw std::runtime_error("it is a folder");
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::system_error(errno, std::generic_category());
    return use(file);
} catch (const std::exception& error) {
    throw std::runtime_error(path.string() + ": " + error.what());
}

inline std::string read_text(const Path& path) {
    return with_file(path, [](std::istream& file) { return std::string(std::istreambuf_iterator(file), {}); });
}

/// A member of an object, which must be there.
template <class T> T field(const Json& object, const std::string& key) try {
    const Json& value = object.at(key);
    if constexpr (std::is_same_v<T, std::size_t>) {
        if (!value.is_number_unsigned()) throw std::runtime_error("\"" + key + "\" must be a whole number");
    }
    return value.get<T>();
} catch (const Json::exception&) {
    throw std::runtime_error("\"" + key + "\" is " + (object.contains(key) ? "of the wrong type" : "missing"));
}

/// The same for one that may be missing or null.
template <class T> T field(const Json& object, const std::string& key, const T& otherwise) {
    return object.contains(key) && !object[key].is_null() ? field<T>(object, key) : otherwise;
}

/// A member that must have one of these values. The first is the default.
template <class T> void require(const Json& json, const std::string& key, std::initializer_list<T> known) {
    const T value = field(json, key, *known.begin());
    if (std::ranges::find(known, value) != known.end()) return;
    throw std::runtime_error("\"" + key + "\" is " + Json(value).dump(-1, ' ', false, Json::error_handler_t::replace) +
                             ", and must be one of " + Json(std::vector(known)).dump());
}

inline std::size_t positive(const Json& json, const std::string& key) {
    const auto value = field<std::size_t>(json, key);
    if (value == 0 || value > 1U << 24U) throw std::runtime_error("\"" + key + "\" must be from 1 to 16777216");
    return value;
}

/// Reads so many elements where the file stands.
template <class T> void read_into(std::istream& file, T* first, std::size_t count) {
    if (!file.read(reinterpret_cast<char*>(first), static_cast<std::streamsize>(count * sizeof(T))))
        throw std::runtime_error("it is cut short");
}

}  // namespace models
