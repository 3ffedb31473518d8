// Files and their names, for the generator and the runtime. Text is in UTF-8, whatever the system's own paths are in.
#pragma once
#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>
#include <thread>

namespace cubex::detail {

inline std::filesystem::path path_of(std::string_view text) { return std::u8string(text.begin(), text.end()); }

inline std::string text_of(const std::filesystem::path& path) {
    const std::u8string text = path.generic_u8string();
    return {text.begin(), text.end()};
}

// In one step. Windows refuses while the old file is being read, so this tries for half a second.
inline std::error_code replace_file(const std::filesystem::path& old, const std::filesystem::path& with) {
    std::error_code error;
    for (int milliseconds = 1; milliseconds <= 256; milliseconds *= 2) {
        std::filesystem::rename(with, old, error);
        if (!error) break;
        std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
    }
    return error;
}

}  // namespace cubex::detail
