// The C++ that stands before a kernel. It includes no header, and is compiled once for each set of instructions, so
// nothing in it may be shared between objects.
#pragma once
#include <cubex/ir/elements.hpp>

namespace cubex::detail::gen::cpu::prelude {

extern const char* const basics;
extern const char* const atomics;
inline constexpr u64 sums_bytes = (72 << 14) + (4 << 20) + 64;  // of its `Sums`
extern const char* const products;

// The others need the first.
extern const char* const vectors;
extern const char* const wide_vectors;
extern const char* const memory;
extern const char* const planes;

}  // namespace cubex::detail::gen::cpu::prelude
