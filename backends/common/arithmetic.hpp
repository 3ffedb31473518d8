// Arithmetic on sizes. A result that overflows sticks at `too_many`, which every limit refuses.
#pragma once
#include <cubex/ir/elements.hpp>

namespace cubex::detail {

inline constexpr u64 too_many = ~u64{0};

constexpr u64 saturating_product(u64 a, u64 b) {
    // The first test spares most products a division.
    return (a | b) >> 32 != 0 && a != 0 && b > too_many / a ? too_many : a * b;
}

constexpr u64 saturating_sum(u64 a, u64 b) { return a + b < a ? too_many : a + b; }

template <class Numbers> constexpr u64 volume(const Numbers& extents) {
    u64 product = 1;
    for (const u64 extent : extents) product = saturating_product(product, extent);
    return product;
}

constexpr u64 divide_up(u64 a, u64 b) { return a / b + (a % b != 0 ? 1 : 0); }

constexpr u64 round_up(u64 a, u64 multiple) { return divide_up(a, multiple) * multiple; }

}  // namespace cubex::detail
