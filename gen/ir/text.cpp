#include "ir/text.hpp"

#include <unordered_set>

namespace cubex::detail::gen {

std::string quote(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        if (byte < ' ' || byte > '~' || c == '"' || c == '\\' || c == '?') {
            quoted += concat('\\', byte >> 6, byte >> 3 & 7, byte & 7);
        } else {
            quoted += c;
        }
    }
    return quoted + '"';
}

std::string escape_braces(std::string_view text) {
    std::string escaped;
    for (const char c : text) escaped.append(c == '{' || c == '}' ? 2 : 1, c);
    return escaped;
}

std::size_t count_code_lines(std::string_view source) {
    std::size_t lines = 0;
    for (std::size_t at = 0; (at = source.find('\n', at)) != std::string_view::npos;)
        lines += source.substr(++at).starts_with("#line ") ? 0U : 1U;
    return lines;
}

const char* intern(std::string_view text) {
    static std::unordered_set<std::string> texts;
    return texts.emplace(text).first->c_str();
}

}  // namespace cubex::detail::gen
