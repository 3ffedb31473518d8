// What each operation on integers gives, for the simulator and for folding constants. A number is its bits, with zeros
// above them.
#pragma once
#include <bit>
#include <cubex/ir/ops.hpp>
#include <cubex/ir/sorts.hpp>
#include <cubex/ir/wide.hpp>
#include <optional>

namespace cubex::detail::integers {

constexpr u64 cut(u64 bits, Elem elem) { return bits & ~u64{0} >> (64 - bits_of(elem)); }
// With the sign of a signed type carried up.
constexpr u64 extended(u64 bits, Elem elem) {
    const int spare = is_signed(elem) ? 64 - bits_of(elem) : 0;
    return static_cast<u64>(static_cast<i64>(bits << spare) >> spare);
}

// What a native operation gives where a target leaves it undefined, so that relying on it shows.
inline constexpr u64 undefined_bits = 0x5BAD'5BAD'5BAD'5BAD;

constexpr Wide value_of(u64 bits, Elem elem) {
    return is_signed(elem) ? Wide{static_cast<i64>(extended(bits, elem))} : Wide{bits};
}
constexpr Wide clamped(Wide x, Wide low, Wide high) {
    const Wide raised = x < low ? low : x;
    return raised > high ? high : raised;
}

constexpr Wide saturated(Wide x, Elem elem) {
    const Wide span = Wide{1} << bits_of(elem);
    return is_signed(elem) ? clamped(x, -span / 2, span / 2 - 1) : clamped(x, 0, span - 1);
}

constexpr Wide divided(Op op, Wide x, Wide y) {
    const Wide quotient = y == 0 ? x : x / y;
    const Wide rest = y == 0 ? 0 : x - quotient * y;
    switch (op) {
        case Op::div:
        case Op::native_div: return quotient;
        case Op::div_ceil: return rest != 0 && (rest < 0) == (y < 0) ? quotient + 1 : quotient;
        case Op::mod_floor: return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
        default: return rest;
    }
}

constexpr Wide dot_of_bytes(u64 a, Elem of_a, u64 b, Elem of_b) {
    Wide sum = 0;
    for (int at = 0; at < 32; at += 8) sum += value_of(a >> at & 0xFF, of_a) * value_of(b >> at & 0xFF, of_b);
    return sum;
}

constexpr u64 permuted_bytes(u64 bytes, u64 selector) {
    u64 chosen = 0;
    for (int i = 0; i < 4; ++i) chosen |= (bytes >> 8 * (selector >> 4 * i & 7) & 0xFF) << 8 * i;
    return chosen;
}

// The result before it wraps, or nothing for an operation that is not one on integers. `elem` is that of the first
// operand.
[[gnu::always_inline]] inline std::optional<Wide> exact(Op op, Elem elem, u64 a, u64 b, u64 c) {
    const int bits = bits_of(elem);
    const Wide x = value_of(a, elem);
    const Wide y = value_of(b, elem);
    const u64 count = b & static_cast<u64>(bits - 1);
    const u64 product = a * b;
    switch (op) {
        case Op::add: return a + b;
        case Op::sub: return a - b;
        case Op::mul: return product;
        case Op::fma: return product + c;
        case Op::neg: return -x;
        case Op::div:
        case Op::rem:
        case Op::div_ceil:
        case Op::mod_floor: return divided(op, x, y);
        case Op::native_div:
        case Op::native_rem: return y == 0 || saturated(x / y, elem) != x / y ? undefined_bits : divided(op, x, y);
        case Op::is_multiple_of: return y == 0 ? x == 0 : x % y == 0;
        case Op::bit_and: return a & b;
        case Op::bit_or: return a | b;
        case Op::bit_xor: return a ^ b;
        case Op::bit_not: return ~a;
        case Op::logical_not: return a == 0;
        case Op::shl: return a << count;
        case Op::shr: return x >> count;
        case Op::native_shl: return count == b ? a << count : undefined_bits;
        case Op::native_shr: return count == b ? x >> count : undefined_bits;
        case Op::eq: return x == y;
        case Op::ne: return x != y;
        case Op::lt: return x < y;
        case Op::le: return x <= y;
        case Op::gt: return x > y;
        case Op::ge: return x >= y;
        case Op::abs: return x < 0 ? -x : x;
        case Op::sign: return clamped(x, -1, 1);
        case Op::min: return x < y ? x : y;
        case Op::max: return x > y ? x : y;
        case Op::clamp: return clamped(x, y, value_of(c, elem));
        case Op::mul_hi: return static_cast<u64>(x * y >> bits);
        case Op::saturating_add: return saturated(x + y, elem);
        case Op::saturating_sub: return saturated(x - y, elem);
        case Op::count_ones: return std::popcount(a);
        case Op::leading_zeros: return std::countl_zero(a) - (64 - bits);
        case Op::highest_bit: return 63 - std::countl_zero(a);
        case Op::trailing_zeros: return a == 0 ? bits : std::countr_zero(a);
        case Op::find_first_set: return a == 0 ? 0 : std::countr_zero(a) + 1;
        case Op::permute_bytes: return permuted_bytes(b << 32 | a, c);
        case Op::dot_i8: return dot_of_bytes(a, Elem::i8, b, Elem::i8) + c;
        case Op::dot_u8: return dot_of_bytes(a, Elem::u8, b, Elem::u8) + c;
        case Op::dot_i8_u8: return dot_of_bytes(a, Elem::i8, b, Elem::u8) + c;
        case Op::reverse_bits: {
            u64 reversed = 0;
            for (int bit = 0; bit < bits; ++bit) reversed = reversed << 1 | (a >> bit & 1);
            return reversed;
        }
        default: return {};
    }
}

}  // namespace cubex::detail::integers
