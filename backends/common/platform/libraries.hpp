// Loading a driver's library, which then stays for as long as the process.
#pragma once
#include <string>

namespace cubex::detail::platform {

// Of its file, on each kind of system.
struct LibraryNames {
    const char* elf;
    const char* windows;
    const char* apple;
};

// Null if there is none, as for the next.
void* open_library(const LibraryNames& names);
void* find_symbol(void* library, const char* name);

// Why one of those has just failed.
std::string library_error(const LibraryNames& names);

// Keeps the library that holds this address from being unloaded.
void keep_loaded(const void* address) noexcept;

}  // namespace cubex::detail::platform
