#include "platform/files.hpp"

#include <fstream>
#include <random>
#include <system_error>

namespace cubex::detail::gen {

std::optional<std::string> read_file(const std::filesystem::path& path) {
    std::error_code missing;
    const std::uintmax_t size = std::filesystem::file_size(path, missing);
    if (missing) return {};
    std::string contents(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(contents.data(), std::ssize(contents))) return {};
    return contents;
}

Staging::Staging(const std::filesystem::path& parent) {
    std::random_device random;
    std::error_code error;
    do {
        folder_ = parent / (".cubex-" + std::to_string(random()));
    } while (!std::filesystem::create_directory(folder_, error) && !error);
    if (error) throw std::system_error(error, "cannot write in " + text_of(parent));
}

Staging::~Staging() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

void Staging::write(const std::string& name, const std::string& contents) const {
    std::ofstream file(path(name), std::ios::binary);
    if (!file.write(contents.data(), std::ssize(contents)).flush()) {
        throw std::system_error(errno, std::generic_category(), "cannot write " + text_of(path(name)));
    }
}

void Staging::publish(const std::string& name, const std::filesystem::path& destination) const {
    if (read_file(path(name)) == read_file(destination)) return;
    if (const std::error_code error = replace_file(destination, path(name)))
        throw std::system_error(error, "cannot write " + text_of(destination));
}

}  // namespace cubex::detail::gen
