// The folder where the runtime keeps what is slow to make again. Nothing here throws for a file or a folder that is
// missing, or cannot be read or written: the runtime then does without.
#pragma once
#include <cubex/ir/elements.hpp>
#include <filesystem>
#include <string>
#include "common/platform/process.hpp"

namespace cubex::detail {

// Each name is relative to the folder.

u64 cache_file_bytes(const std::filesystem::path& name);

// Empty if it is larger than `most`.
std::string read_cache_file(const std::filesystem::path& name, u64 most);

// A reader sees the old contents or the new, and never a part. A symbolic link and the
// file's permissions stay, and a read-only file is left alone.
void write_cache_file(const std::filesystem::path& name, std::string_view contents);

// Removes the oldest files of a subfolder, until they take no more than `most` bytes.
void prune_cache_folder(const std::filesystem::path& name, u64 most);

// Keeps other processes and threads from changing the file at the same time.
platform::FileLock lock_cache_file(const std::filesystem::path& name);

}  // namespace cubex::detail
