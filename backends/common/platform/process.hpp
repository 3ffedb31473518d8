// This process, and the files that it shares with others.
#pragma once
#include <cstdint>
#include <cstdio>
#include <cubex/ir/elements.hpp>
#include <filesystem>

namespace cubex::detail::platform {

u64 process_id();

// For an initialiser of a static to ask.
bool statics_are_made_by_main_thread();

// Windows ends all other threads before it destroys the statics of a library.
#ifdef _WIN32
bool exit_has_ended_other_threads();
#else
inline bool exit_has_ended_other_threads() { return false; }
#endif

// Has every child that is forked call this first.
void call_in_forked_children(void (*first)());

// Of the environment. Empty if it is not set.
std::filesystem::path path_variable(const char* name);

// Where the user's programs keep caches. Empty if there is no such folder.
std::filesystem::path user_cache_folder();
bool may_write(const std::filesystem::path& file);

// For writing bytes as they are. No child inherits it. If it is null, `errno` says why.
std::FILE* create_file(const std::filesystem::path& file);

// Excludes all others that lock the file, which it makes if need be. If it cannot, it does nothing.
class FileLock {
public:
    explicit FileLock(const std::filesystem::path& file);
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;
    ~FileLock();

private:
    std::intptr_t handle_;
};

}  // namespace cubex::detail::platform
