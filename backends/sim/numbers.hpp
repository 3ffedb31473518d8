// What each operation gives for one lane, from docs/semantics.md. A number is its bits, with zeros above them.
#pragma once
#include <cubex/ir/integers.hpp>

#include "sim/mask.hpp"

namespace cubex::detail::sim {

using integers::cut;
using integers::extended;
using integers::undefined_bits;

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
