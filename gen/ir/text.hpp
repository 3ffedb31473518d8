// Putting text together.
#pragma once
#include <string>
#include <string_view>
#include <type_traits>

namespace cubex::detail::gen {

template <class... Parts> std::string concat(const Parts&... parts) {
    std::string text;
    const auto append = [&]<class Part>(const Part& part) {
        if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
            text += std::to_string(part);
        } else {
            text += part;
        }
    };
    (append(parts), ...);
    return text;
}

template <class Items, class Spell> std::string join(const Items& items, std::string_view between, Spell spell) {
    std::string text;
    bool first = true;
    for (const auto& item : items) {
        if (!first) text += between;
        text += spell(item);
        first = false;
    }
    return text;
}

template <class Items> std::string join(const Items& items, std::string_view between) {
    return join(items, between, [](const auto& item) { return concat(item); });
}

// As a string literal of C++ and of the assembler, whatever bytes it holds.
std::string quote(std::string_view text);

// A copy that lasts as long as the program, and is the same for equal texts.
const char* intern(std::string_view text);

}  // namespace cubex::detail::gen
