#include "platform/files.hpp"

#include <cstdlib>
#include <fstream>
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
    std::string name = parent / ".cubex-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
        throw std::system_error(errno, std::generic_category(), "cannot write in " + parent.string());
    folder_ = name;
}

Staging::~Staging() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

void Staging::write(const std::string& name, const std::string& contents) const {
    std::ofstream file(path(name), std::ios::binary);
    if (!file.write(contents.data(), std::ssize(contents)).flush()) {
        throw std::system_error(errno, std::generic_category(), "cannot write " + path(name).string());
    }
}

void Staging::publish(const std::string& name, const std::filesystem::path& destination) const {
    if (read_file(path(name)) != read_file(destination)) std::filesystem::rename(path(name), destination);
}

}  // namespace cubex::detail::gen
