// The fns that the building blocks are often given.
#pragma once
#include <cubex/lang.hpp>

namespace cubex::kernels {

using namespace cubex::lang;

/// The type in which the blocks compute with a `T`: f32 for f16 and bf16, and otherwise `T` itself.
template <class T> using Widened = std::conditional_t<Float<T> && sizeof(T) < 4, f32, T>;

/// The unsigned integer of the size of `T`.
template <class T>
using Bits = std::conditional_t<sizeof(T) == 1, u8,
    std::conditional_t<sizeof(T) == 2, u16, std::conditional_t<sizeof(T) == 4, u32, u64>>>;

/// The fn that changes nothing.
inline constexpr auto same = fn<"same">([](auto x) { return x; });

inline constexpr auto plus = fn<"plus">([](auto a, auto b) { return a + b; });
inline constexpr auto times = fn<"times">([](auto a, auto b) { return a * b; });

/// The greater and the lesser of two numbers, or NaN if either is.
inline constexpr auto maximum = fn<"maximum">([](auto a, auto b) { return select(a > b || a != a, a, b); });
inline constexpr auto minimum = fn<"minimum">([](auto a, auto b) { return select(a < b || a != a, a, b); });

/// An unsigned integer that is ordered as the number `x` is. -0 comes before 0, and every NaN is the greatest.
inline constexpr auto ordered_bits = fn<"ordered_bits">([](auto x) {
    using T = element_t<decltype(x)>;
    auto top = lit<Bits<T>{1} << (8 * sizeof(T) - 1)>;
    auto bits = bit_cast<Bits<T>>(x);
    if constexpr (Float<T>) {
        return select(is_nan(x), limits<Bits<T>>::max, select(bits >= top, ~bits, bits | top));
    } else if constexpr (std::is_signed_v<T>) {
        return bits ^ top;
    } else {
        return bits;
    }
});

}  // namespace cubex::kernels
