#include "common/streams/formats.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "common/errors.hpp"

namespace cubex::detail {
namespace {

// An f64 has 309 digits before its point, and a blank may ask for 999 after it.
constexpr std::size_t longest_number = 1400;

template <class T, class... How> std::string digits_of(T value, How... how) {
    std::string text(longest_number, '\0');
    text.resize(static_cast<std::size_t>(std::to_chars(text.data(), text.data() + text.size(), value, how...).ptr -
                                         text.data()));
    return text;
}

template <class T> std::string float_digits(const Blank& blank, T size) {
    const char kind = static_cast<char>(blank.type | 0x20);
    if (blank.precision < 0 && blank.type == 0) return digits_of(size);
    if (blank.precision < 0 && kind == 'a') return digits_of(size, std::chars_format::hex);
    const std::chars_format form = kind == 'a'   ? std::chars_format::hex
                                   : kind == 'e' ? std::chars_format::scientific
                                   : kind == 'f' ? std::chars_format::fixed
                                                 : std::chars_format::general;
    return digits_of(size, form, blank.precision < 0 ? 6 : blank.precision);
}

// Zeros go between the two parts.
struct Numeral {
    bool is_negative;
    std::string prefix;
    std::string digits;
    bool takes_zeros = true;
};

Numeral numeral_of(const Blank& blank, char type, u64 bits) {
    const auto of_float = [&](auto value) {
        return Numeral{std::signbit(value), "", float_digits(blank, std::abs(value)), std::isfinite(value)};
    };
    if (type == 'f') return of_float(std::bit_cast<f32>(static_cast<u32>(bits)));
    if (type == 'd') return of_float(std::bit_cast<f64>(bits));
    if (type == 'i') bits = static_cast<u64>(i64{static_cast<i32>(bits)});
    const bool is_negative = (type == 'i' || type == 'I') && static_cast<i64>(bits) < 0;
    const int base = blank.type == 'b' ? 2 : blank.type == 'o' ? 8 : (blank.type | 0x20) == 'x' ? 16 : 10;
    const char* prefix = !blank.has_prefix        ? ""
                         : base == 2              ? "0b"
                         : base == 16             ? "0x"
                         : base == 8 && bits != 0 ? "0"
                                                  : "";
    return {is_negative, prefix, digits_of(is_negative ? 0 - bits : bits, base)};
}

}  // namespace

std::string format_value(const Blank& blank, char type, u64 bits) {
    const auto lack = [&](std::size_t size) { return std::max(static_cast<std::size_t>(blank.width), size) - size; };
    std::string text = show_value(type, bits);
    if (type != 'b' && blank.length > 2) {
        const Numeral numeral = numeral_of(blank, type, bits);
        text = (numeral.is_negative ? "-" : blank.sign == '+' ? "+" : blank.sign == ' ' ? " " : "") + numeral.prefix;
        if (blank.has_zeros && blank.align == 0 && numeral.takes_zeros)
            text.append(lack(text.size() + numeral.digits.size()), '0');
        text += numeral.digits;
    }
    if (Blank::is_one_of(blank.type, "XAEFG")) {
        for (char& letter : text) letter = letter >= 'a' ? static_cast<char>(letter - 'a' + 'A') : letter;
    }
    const char align = blank.align != 0 ? blank.align : type == 'b' ? '<' : '>';
    const std::size_t padding = lack(text.size());
    const std::size_t before = align == '>' ? padding : align == '^' ? padding / 2 : 0;
    return std::string(before, blank.fill) + text + std::string(padding - before, blank.fill);
}

}  // namespace cubex::detail
