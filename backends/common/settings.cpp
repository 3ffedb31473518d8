#include "common/settings.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "common/errors.hpp"

namespace cubex::detail {
namespace {

[[noreturn]] void refuse(const char* name, const std::string& wanted) {
    fail(ErrorCode::invalid_argument, {name, " is \"", setting(name), "\", and must be ", wanted});
}

}  // namespace

std::string_view setting(const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr ? value : "";
}

std::string lower_case(std::string_view text) {
    std::string word(text);
    for (char& letter : word) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    return word;
}

std::string word_setting(const char* name) {
    constexpr const char* spaces = " \t\r\n";
    std::string word = lower_case(setting(name));
    word.erase(word.find_last_not_of(spaces) + 1);
    word.erase(0, word.find_first_not_of(spaces));
    return word;
}

std::optional<std::size_t> choice_setting(const char* name, std::initializer_list<std::string_view> words) {
    const std::string given = word_setting(name);
    if (given.empty()) return std::nullopt;
    if (const auto* found = std::ranges::find(words, given); found != words.end()) return found - words.begin();
    refuse(name, join_choices(words));
}

std::optional<u64> number_setting(const char* name, u64 least, u64 most) {
    const std::string given = word_setting(name);
    if (given.empty()) return std::nullopt;
    u64 value = 0;
    const char* const end = given.data() + given.size();
    const auto parsed = std::from_chars(given.data(), end, value);
    if (parsed.ec != std::errc() || parsed.ptr != end || value < least || value > most)
        refuse(name, concat("a whole number from ", least, " to ", most));
    return value;
}

std::optional<bool> switch_setting(const char* name) {
    const std::optional<std::size_t> choice = choice_setting(name, {"0", "1", "off", "on", "false", "true"});
    return choice ? std::optional(*choice % 2 == 1) : std::nullopt;
}

}  // namespace cubex::detail
