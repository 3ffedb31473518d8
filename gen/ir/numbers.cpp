#include "ir/numbers.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cubex/ir/rules.hpp>
#include <vector>

#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "ir/tree.hpp"

namespace cubex::detail::gen {
namespace {

// A whole number of any size, with its lowest word first.
struct Natural {
    std::vector<u32> words;

    void multiply_add(u32 factor, u64 carry) {
        for (u32& word : words) {
            carry += u64{word} * factor;
            word = static_cast<u32>(carry);
            carry >>= 32;
        }
        if (carry != 0) words.push_back(static_cast<u32>(carry));
    }

    // Returns whether there was a remainder.
    bool divide(u32 divisor) {
        u64 rest = 0;
        for (std::size_t i = words.size(); i-- > 0;) {
            rest = rest << 32 | words[i];
            words[i] = static_cast<u32>(rest / divisor);
            rest %= divisor;
        }
        if (!words.empty() && words.back() == 0) words.pop_back();
        return rest != 0;
    }

    [[nodiscard]] u64 word(std::size_t i) const { return i < words.size() ? words[i] : 0; }
    [[nodiscard]] u64 low() const { return word(1) << 32 | word(0); }
};

// The exponent after an `e` or a `p`. One beyond `most` means no more than that does.
i64 read_exponent(std::string_view text, i64 most) {
    i64 size = 0;
    for (const char digit : text) size = digit >= '0' ? std::min(size * 10 + (digit - '0'), most) : size;
    return text.starts_with('-') ? -size : size;
}

// An f64 gets the nearest double. Any other type gets the odd one of the two around an inexact number, which rounds
// into that type as the number itself would. The C library of Windows cannot read a number so.
double read_for(std::string text, Elem elem) {
    std::erase(text, '\'');
    const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
    const std::string_view body = std::string_view(text).substr(is_hex ? 2 : 0);
    const std::string_view digits = body.substr(0, body.find_first_of(is_hex ? "pP" : "eE"));
    i64 twos = digits == body ? 0 : read_exponent(body.substr(digits.size() + 1), 1100 + 4 * std::ssize(digits));
    if (const std::size_t point = digits.find('.'); point != std::string_view::npos)
        twos -= static_cast<i64>(digits.size() - point - 1) * (is_hex ? 4 : 1);
    i64 fives = is_hex ? 0 : twos;

    Natural number;
    for (const char digit : digits) {
        if (digit == '.') continue;
        number.multiply_add(is_hex ? 16 : 10, static_cast<u64>(digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10));
    }
    for (; fives > 0; --fives) number.multiply_add(5, 0);
    // Enough that the quotient has more bits than a double.
    for (i64 room = 64 - 3 * fives; room > 0; room -= 16, twos -= 16) number.multiply_add(1 << 16, 0);
    bool has_rest = false;
    for (; fives < 0; ++fives) has_rest |= number.divide(5);

    bool has_half = false;
    for (; number.words.size() > 2 || number.low() >> 53 != 0 || twos < -1074; ++twos) {
        has_rest |= has_half;
        has_half = number.divide(2);
    }
    const bool is_odd = (number.low() & 1) != 0;
    const bool goes_up = elem == Elem::f64 ? has_half && (has_rest || is_odd) : !is_odd && (has_half || has_rest);
    return std::ldexp(static_cast<double>(number.low() + (goes_up ? 1 : 0)), static_cast<int>(twos));
}

}  // namespace

u64 encode_literal(const TypeInfo& literal, Elem elem, const Tree* statement) {
    const Sort sort = literal.sort;
    const auto refuse = [&] {
        return UserError(
            concat("the literal ", spell(Tree{Op::literal, 0, &literal, {}}), " does not fit ", spell(elem)),
            statement);
    };
    if (!fits(sort, elem)) throw refuse();
    if (is_int(elem)) return (sort.negative ? 0 - sort.magnitude : sort.magnitude) & mask_of(elem);

    const bool spelled = sort.kind == Sort::Kind::whole || literal.text != nullptr;
    double value = !spelled ? std::bit_cast<double>(sort.magnitude)
                            : read_for(literal.text != nullptr ? literal.text : concat(sort.magnitude), elem);
    if (sort.negative) value = -value;

    const u64 bits = encode_float(value, elem);
    const double kept = std::abs(decode_float(bits, elem));
    // fp8 saturates, so there a number fits if it is within half a step of the largest.
    const bool overflows = is_fp8(elem) ? std::abs(value) > (elem == Elem::e4m3 ? 464 : 61440) : std::isinf(kept);
    if (overflows && (spelled || std::isfinite(value))) throw refuse();
    return bits;
}

std::string spell_constant(const Inst& constant) {
    const Elem elem = constant.type.elem;
    if (elem == Elem::boolean) return constant.number != 0 ? "true" : "false";
    if (is_int(elem)) return is_signed(elem) ? concat(static_cast<i64>(constant.integer())) : concat(constant.number);
    const double value = decode_float(constant.number, elem);
    char digits[32];
    char* const end = digits + sizeof digits;
    return {
        digits,
        (elem == Elem::f64 ? std::to_chars(digits, end, value) : std::to_chars(digits, end, static_cast<float>(value)))
            .ptr};
}

}  // namespace cubex::detail::gen
