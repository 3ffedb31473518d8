// Host types for the floats narrower than f32.
#pragma once
#include <bit>
#include <cstdint>

namespace cubex {
namespace detail {

struct FloatFormat {
    int exponent_bits;
    int mantissa_bits;
    bool has_infinity;  // without it the top exponent holds numbers, and one NaN of each sign
    bool saturates;     // whether narrowing stops at the largest finite value

    [[nodiscard]] constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
    [[nodiscard]] constexpr std::uint32_t sign() const { return 1U << (exponent_bits + mantissa_bits); }
    [[nodiscard]] constexpr std::uint32_t nan() const { return sign() - 1; }
    [[nodiscard]] constexpr std::uint32_t infinity() const { return sign() - (1U << mantissa_bits); }
    [[nodiscard]] constexpr std::uint32_t largest() const { return (has_infinity ? infinity() : nan()) - 1; }

    // Rounds to nearest even.
    [[nodiscard]] constexpr std::uint32_t encode(double value) const {
        const auto bits = std::bit_cast<std::uint64_t>(value);
        const std::uint32_t negative = bits >> 63 != 0 ? sign() : 0;
        if (bits << 1 > 0x7FFULL << 53) return negative | nan();

        const int exponent = static_cast<int>(bits >> 52 & 0x7FF) - 1023 + bias();
        const int dropped = 52 - mantissa_bits + (exponent < 1 ? 1 - exponent : 0);
        if (dropped > 53) return negative;

        const std::uint64_t significand = (bits & ((1ULL << 52) - 1)) | 1ULL << 52;
        const std::uint64_t odd = significand >> dropped & 1;
        const std::uint64_t rounded = (significand + (1ULL << (dropped - 1)) - 1 + odd) >> dropped;
        // The leading bit of `rounded` adds the last 1 to the exponent, and so does a carry.
        const std::uint64_t code =
            (static_cast<std::uint64_t>(exponent < 1 ? 0 : exponent - 1) << mantissa_bits) + rounded;
        if (code > largest()) return negative | (saturates ? largest() : infinity());
        return negative | static_cast<std::uint32_t>(code);
    }

    [[nodiscard]] constexpr float decode(std::uint32_t code) const {
        const std::uint32_t negative = (code & sign()) != 0 ? 1U << 31 : 0;
        const std::uint32_t magnitude = code & nan();
        std::uint32_t bits = magnitude << (23 - mantissa_bits);
        if (magnitude > largest()) {
            bits = has_infinity && magnitude == infinity() ? 0x7F80'0000U : 0x7FC0'0000U;
        } else if (magnitude >> mantissa_bits != 0) {
            bits += static_cast<std::uint32_t>(127 - bias()) << 23;
        } else if (bias() != 127) {
            const auto step = std::bit_cast<float>(static_cast<std::uint32_t>(128 - bias() - mantissa_bits) << 23);
            bits = std::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * step);
        }
        return std::bit_cast<float>(negative | bits);
    }
};

template <class Self, class Bits, FloatFormat format> struct SmallFloat {
    Bits bits;  ///< The bit pattern.

    SmallFloat() = default;
    /// Rounds to nearest even. f16 and bf16 overflow to infinity, and FP8 saturates.
    constexpr explicit SmallFloat(double value) : bits(static_cast<Bits>(format.encode(value))) {}

    /// The number with this bit pattern.
    static constexpr Self from_bits(Bits pattern) { return std::bit_cast<Self>(pattern); }

    /// Converts exactly, and so implicitly. That gives the host comparison, arithmetic and printing.
    constexpr operator float() const { return format.decode(bits); }
};

template <class Self, class Bits, FloatFormat format> constexpr FloatFormat format_in(SmallFloat<Self, Bits, format>) {
    return format;
}
template <class T> inline constexpr FloatFormat float_format = format_in(T{});

}  // namespace detail

/// A half-precision float (FP16, IEEE 754 binary16), in kernels and on the host.
struct f16 : detail::SmallFloat<f16, std::uint16_t, detail::FloatFormat{5, 10, true, false}> {
    using SmallFloat::SmallFloat;
};

/// A bfloat16: the upper half of an f32, in kernels and on the host.
struct bf16 : detail::SmallFloat<bf16, std::uint16_t, detail::FloatFormat{8, 7, true, false}> {
    using SmallFloat::SmallFloat;
};

/// An FP8 float with 4 bits of exponent and 3 of mantissa, for storage and matrix products. It reaches 448, and has no
/// infinity.
struct e4m3 : detail::SmallFloat<e4m3, std::uint8_t, detail::FloatFormat{4, 3, false, true}> {
    using SmallFloat::SmallFloat;
};

/// An FP8 float with 5 bits of exponent and 2 of mantissa, for storage and matrix products. It reaches 57344.
struct e5m2 : detail::SmallFloat<e5m2, std::uint8_t, detail::FloatFormat{5, 2, true, true}> {
    using SmallFloat::SmallFloat;
};

}  // namespace cubex
