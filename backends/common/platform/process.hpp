// This process, and the files that it shares with others.
#pragma once
#include <cubex/ir/elements.hpp>
#include <filesystem>

namespace cubex::detail::platform {

u64 process_id();
bool is_main_thread();

// Has every child that is forked call this first.
void call_in_forked_children(void (*first)());

// Where the user's programs keep caches. Empty if there is no such folder.
std::filesystem::path user_cache_folder();
bool may_write(const std::filesystem::path& file);

// Excludes all others that lock the file, which it makes if need be. If it cannot, it does nothing.
class FileLock {
public:
    explicit FileLock(const std::filesystem::path& file);
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;
    ~FileLock();

private:
    int descriptor_;
};

}  // namespace cubex::detail::platform
