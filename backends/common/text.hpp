// Building the text of errors, which happens only once something has gone wrong.
#pragma once
#include <cubex/runtime/error.hpp>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

namespace cubex::detail {

// One part of a message. Erasing its type keeps the code for each error to one call.
class Piece {
public:
    Piece(const char* words) : words_(words) {}
    Piece(std::string_view words) : words_(words) {}
    Piece(const std::string& words) : words_(words) {}
    template <class Number>
        requires std::is_integral_v<Number>
    Piece(Number number) : number_(static_cast<u64>(number)), type_(std::is_signed_v<Number> ? 'I' : 'U') {}

    void append_to(std::string& out) const;

private:
    std::string_view words_;
    u64 number_ = 0;
    char type_ = 0;
};

std::string text(std::initializer_list<Piece> pieces);

[[noreturn]] void fail(ErrorCode code, std::initializer_list<Piece> pieces);

// An error's message without its prefix, for use inside another.
std::string_view reason(const Error& error);

// A value whose type is one of the letters of Message::types.
std::string show_value(char type, u64 bits);

// Of CUDA: 12.8 for 12080.
inline std::string show_version(u32 version) { return text({version / 1000, ".", version % 1000 / 10}); }

// As [2, 3, 4].
template <class Numbers> std::string show_list(const Numbers& numbers) {
    std::string out = "[";
    for (const auto number : numbers) out += text({out.size() > 1 ? ", " : "", number});
    return out + "]";
}

}  // namespace cubex::detail
