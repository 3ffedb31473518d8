#include "common/cache_files.hpp"

#include <algorithm>
#include <cubex/ir/paths.hpp>
#include <fstream>
#include <random>
#include <vector>

#include "common/errors.hpp"

namespace cubex::detail {
namespace {

namespace fs = std::filesystem;

// Empty, which names no file, if there is no folder.
fs::path place(const fs::path& name) {
    if (const fs::path given = platform::path_variable("CUBEX_CACHE"); !given.empty()) return given / name;
    const fs::path caches = platform::user_cache_folder();
    return caches.empty() ? caches : caches / "cubex" / name;
}

fs::path prepared(const fs::path& name) {
    fs::path path = place(name);
    std::error_code ignored;
    fs::create_directories(path.parent_path(), ignored);
    return path;
}

// Where a symbolic link leads, even if nothing is there yet.
fs::path followed(fs::path path) {
    constexpr int most_links = 40;
    std::error_code error;
    for (int links = 0; links < most_links && fs::is_symlink(path, error); ++links)
        path = path.parent_path() / fs::read_symlink(path, error);
    return path;
}

}  // namespace

u64 cache_file_bytes(const fs::path& name) {
    std::error_code error;
    const u64 bytes = fs::file_size(place(name), error);
    return error ? 0 : bytes;
}

std::string read_cache_file(const fs::path& name, u64 most) {
    const u64 bytes = cache_file_bytes(name);
    if (bytes == 0 || bytes > most) return {};
    std::string contents(bytes, '\0');
    std::ifstream file(place(name), std::ios::binary);
    contents.resize(static_cast<std::size_t>(file.read(contents.data(), static_cast<std::streamsize>(bytes)).gcount()));
    return contents;
}

void write_cache_file(const fs::path& name, std::string_view contents) {
    const fs::path path = followed(prepared(name));
    std::error_code ignored;
    const fs::file_status old = fs::status(path, ignored);
    const bool is_writable_file = fs::is_regular_file(old) && platform::may_write(path);
    if (path.empty() || (old.type() != fs::file_type::not_found && !is_writable_file)) return;
    const fs::path draft = fs::path(path) += concat(".", platform::process_id(), ".", std::random_device()());
    std::ofstream file(draft, std::ios::binary);
    file << contents;
    file.close();
    if (is_writable_file) fs::permissions(draft, old.permissions(), ignored);
    if (file) ignored = replace_file(path, draft);
    fs::remove(draft, ignored);
}

void prune_cache_folder(const fs::path& name, u64 most) {
    std::vector<std::tuple<fs::file_time_type, u64, fs::path>> files;
    u64 total = 0;
    std::error_code error;
    for (fs::directory_iterator entry(place(name), error), end; entry != end; entry.increment(error)) {
        const u64 bytes = entry->file_size(error);
        if (error) continue;
        files.emplace_back(entry->last_write_time(error), bytes, entry->path());
        total += bytes;
    }
    std::ranges::sort(files);
    for (const auto& [written, bytes, path] : files) {
        if (total <= most) break;
        fs::remove(path, error);
        total -= bytes;
    }
}

platform::FileLock lock_cache_file(const fs::path& name) {
    return platform::FileLock(prepared(fs::path(name) += ".lock"));
}

}  // namespace cubex::detail
