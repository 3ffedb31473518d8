#pragma once
#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/setting.hpp"

namespace test {

inline std::string read_file(const std::filesystem::path& path) {
    return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

inline void write_file(const std::filesystem::path& path, const std::string& contents) {
    std::ofstream(path, std::ios::binary) << contents;
}

/// An empty folder, which is cubex's cache until the end of the scope.
class EmptyCache {
public:
    EmptyCache() = default;
    EmptyCache(const EmptyCache&) = delete;
    EmptyCache& operator=(const EmptyCache&) = delete;
    ~EmptyCache() {
        std::error_code ignored;
        std::filesystem::remove_all(folder, ignored);
    }

    const std::filesystem::path folder = make_temporary_folder();
    const std::filesystem::path tuning = folder / "tuning.txt";

private:
    Setting setting_{"CUBEX_CACHE", text_of(folder)};
};

}  // namespace test
