// The fns that the building blocks are often given.
#pragma once
#include <cubex/lang.hpp>

/// The building blocks: the library's kernels as templates, each of which gives variants to export as a launcher. Where
/// one has `Extra`, those are parameters of your own, which its launcher takes last and its `fn`s see as `extra...`.
namespace cubex::kernels {

using namespace cubex::lang;

/// The type in which the building blocks compute with a `T`: f32 for f16 and bf16, and otherwise `T` itself.
template <class T> using Widened = std::conditional_t<Float<T> && sizeof(T) < 4, f32, T>;

/// The unsigned integer of the size of `T`.
template <class T>
using Bits = std::conditional_t<sizeof(T) == 1, u8,
    std::conditional_t<sizeof(T) == 2, u16, std::conditional_t<sizeof(T) == 4, u32, u64>>>;

/// The identity `fn`: `same(x)` is `x`.
inline constexpr auto same = fn<"same">([](auto x) { return x; });

/// The `fn` for `a + b`, as the `join` of a sum.
inline constexpr auto plus = fn<"plus">([](auto a, auto b) { return a + b; });
/// The `fn` for `a * b`, as the `join` of a product.
inline constexpr auto times = fn<"times">([](auto a, auto b) { return a * b; });

/// The `fn` for the greater of two numbers, or NaN if either is.
inline constexpr auto maximum = fn<"maximum">([](auto a, auto b) { return select(a > b || a != a, a, b); });
/// The `fn` for the lesser of two numbers, or NaN if either is.
inline constexpr auto minimum = fn<"minimum">([](auto a, auto b) { return select(a < b || a != a, a, b); });

/// `ordered_bits(x)` is the radix sort key of a number: an unsigned integer of its size, with the same order. -0 comes
/// before 0, and every NaN is the greatest.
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
