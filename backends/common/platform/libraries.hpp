// Loading a driver's library, which then stays for as long as the process.
#pragma once
#include <string>

namespace cubex::detail::platform {

// The first version of it, by its name with no prefix or suffix. Null if there is none, as for the next.
void* open_library(const std::string& name);
void* find_symbol(void* library, const char* name);

// Why one of those has just failed.
const char* library_error();

}  // namespace cubex::detail::platform
