// What each operation gives for one lane, from docs/semantics.md. A number is its bits, with zeros above them.
#pragma once
#include <cubex/ir/ops.hpp>
#include <cubex/ir/sorts.hpp>

#include "sim/mask.hpp"

namespace cubex::detail::sim {

constexpr u64 cut(u64 bits, Elem elem) { return bits & ~u64{0} >> (64 - bits_of(elem)); }
// With the sign of a signed type carried up.
constexpr u64 extended(u64 bits, Elem elem) {
    const int spare = is_signed(elem) ? 64 - bits_of(elem) : 0;
    return static_cast<u64>(static_cast<i64>(bits << spare) >> spare);
}

// What a native operation gives where a target leaves it undefined, so that relying on it shows.
inline constexpr u64 undefined_bits = 0x5BAD'5BAD'5BAD'5BAD;

// `elem` is that of the first operand.
u64 integer_result(Op op, Elem elem, u64 a, u64 b, u64 c);
u64 float_result(Op op, Elem elem, u64 a, u64 b, u64 c);
inline u64 result_of(Op op, Elem elem, u64 a, u64 b, u64 c = 0) {
    return is_float(elem) ? float_result(op, elem, a, b, c) : integer_result(op, elem, a, b, c);
}

// `result_of` for each of these units, with the choice of the commonest operations made once.
void results_of(Op op, Elem elem, Mask units, u64* out, const u64* a, const u64* b, const u64* c);

u64 convert(u64 bits, Elem from, Elem to);

[[noreturn]] void unknown_operation(Op op);

}  // namespace cubex::detail::sim
