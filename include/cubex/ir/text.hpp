// Putting text together, for the generator and the runtime.
#pragma once
#include <cubex/ir/elements.hpp>
#include <initializer_list>
#include <string>
#include <string_view>

namespace cubex::detail {

// Words, a character or a whole number. Erasing its type keeps the code for each message to one call.
class Piece {
public:
    Piece(const char* words) : words_(words) {}
    Piece(std::string_view words) : words_(words) {}
    Piece(const std::string& words) : words_(words) {}
    Piece(char letter) : number_(static_cast<u64>(letter)), kind_(Kind::letter) {}

    template <class Number>
        requires std::is_integral_v<Number>
    Piece(Number number)
        : number_(static_cast<u64>(number)), kind_(std::is_signed_v<Number> ? Kind::integer : Kind::natural) {}

    void append_to(std::string& out) const {
        switch (kind_) {
            case Kind::words: out += words_; break;
            case Kind::letter: out += static_cast<char>(number_); break;
            case Kind::integer: out += std::to_string(static_cast<i64>(number_)); break;
            case Kind::natural: out += std::to_string(number_); break;
        }
    }

private:
    enum class Kind : u8 { words, letter, integer, natural };

    std::string_view words_;
    u64 number_ = 0;
    Kind kind_ = Kind::words;
};

[[gnu::noinline]] inline std::string concat(std::initializer_list<Piece> pieces) {
    std::string out;
    for (const Piece& piece : pieces) piece.append_to(out);
    return out;
}

template <class... Parts> std::string concat(const Parts&... parts) { return concat({Piece(parts)...}); }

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

// As "a, b or c".
template <class Items> std::string join_choices(const Items& items) {
    std::string text = join(items, ", ");
    const std::size_t last = text.rfind(", ");
    return last == std::string::npos ? text : text.replace(last, 2, " or ");
}

}  // namespace cubex::detail
