// All that the tests ask of the operating system. Text is in UTF-8.
#pragma once
#include <cstdio>
#include <cubex/ir/elements.hpp>
#include <cubex/ir/paths.hpp>
#include <functional>

namespace test {

using cubex::detail::path_of, cubex::detail::text_of;

#ifdef _WIN32
inline constexpr bool is_windows = true;
#else
inline constexpr bool is_windows = false;
#endif

void set_variable(const char* name, const std::string& value);
void unset_variable(const char* name);

/// Opens the library, and closes it again.
void* symbol_of_closed_library(const std::filesystem::path& library, const char* name);

/// A new one, whose name has a space and letters of no one code page.
std::filesystem::path make_temporary_folder();

/// What reaches `stdout` or `stderr` meanwhile.
std::string captured(std::FILE* stream, const std::function<void()>& body);

cubex::u64 resident_bytes();
cubex::u64 peak_resident_bytes();

/// Zeros, which cost nothing until they are touched. Null if there is no room.
void* map_memory(cubex::u64 bytes);
void unmap_memory(void* first, cubex::u64 bytes);

/// Each is 0 if the child succeeds, and stops one that hangs. The first skips the test where there is no fork.
int status_of_fork(const std::function<int()>& body);
int status_of_case(const std::string& hidden_case);

}  // namespace test
