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

const char* intern(std::string_view text) {
    static std::unordered_set<std::string> texts;
    return texts.emplace(text).first->c_str();
}

}  // namespace cubex::detail::gen
