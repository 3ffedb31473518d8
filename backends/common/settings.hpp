// The environment's say. A value that makes no sense is an error that names its variable.
#pragma once
#include <cubex/ir/elements.hpp>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace cubex::detail {

// As it stands. Empty if it is not set.
std::string_view setting(const char* name);

// Not by tolower, which follows the program's locale.
std::string lower_case(std::string_view text);

// In lower case, and without the spaces around it. The next three read it so, and give nothing if it is empty.
std::string word_setting(const char* name);

// Its place among the words.
std::optional<std::size_t> choice_setting(const char* name, std::initializer_list<std::string_view> words);
std::optional<u64> number_setting(const char* name, u64 least, u64 most);
std::optional<bool> switch_setting(const char* name);

}  // namespace cubex::detail
