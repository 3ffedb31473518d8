// Element types as values, so that the host's side of the tests is compiled once for all of them.
#pragma once
#include <bit>
#include <limits>
#include <string>
#include <string_view>

#include "rows.hpp"

namespace operations {

using cubex::bf16, cubex::e4m3, cubex::e5m2, cubex::f16, cubex::f32, cubex::f64, cubex::isize, cubex::usize;
using cubex::i16, cubex::i32, cubex::i64, cubex::i8, cubex::u16, cubex::u32, cubex::u64, cubex::u8;

__extension__ using Wide = __int128;
using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64, "a Real must hold any value of any element type");

// A value is a word: a float's bits, or an integer extended as its sign asks.
struct Type {
    enum class Kind { boolean, signed_integer, unsigned_integer, floating };

    std::string_view name;
    Kind kind;
    int bits;
    int mantissa_bits = 0;
    bool is_position = false;
    u64 (*encode)(double) = nullptr;
    double (*decode)(u64) = nullptr;

    [[nodiscard]] bool is_float() const { return kind == Kind::floating; }
    [[nodiscard]] bool is_integer() const { return kind == Kind::signed_integer || kind == Kind::unsigned_integer; }
    [[nodiscard]] Wide lowest() const { return kind == Kind::signed_integer ? -(Wide{1} << (bits - 1)) : 0; }
    [[nodiscard]] Wide highest() const { return lowest() + (Wide{1} << bits) - 1; }
    [[nodiscard]] u64 pattern(Wide value) const { return static_cast<u64>(value) & ~u64{0} >> (64 - bits); }
    [[nodiscard]] Wide wrap(Wide value) const { return Wide{pattern(value - lowest())} + lowest(); }
    [[nodiscard]] u64 from_bits(u64 raw) const { return is_float() ? pattern(raw) : static_cast<u64>(wrap(raw)); }
    [[nodiscard]] double min_positive() const { return decode(u64{1} << mantissa_bits); }

    [[nodiscard]] Real value(u64 word) const;
    // As a cast from a float does it.
    [[nodiscard]] u64 convert(Real number) const;
    [[nodiscard]] std::string show(u64 word) const;
};

template <class T> constexpr std::string_view name_of() {
#define CAST(type) \
    if (std::is_same_v<T, type>) return #type;
    CAST_ROWS(CAST)
#undef CAST
    return {};
}

template <class T> constexpr Type type_of(int index_bits = 32) {
    using enum Type::Kind;
    constexpr int bits = 8 * sizeof(T);
    if constexpr (std::is_same_v<T, bool>) {
        return {name_of<T>(), boolean, 1};
    } else if constexpr (std::is_integral_v<Stored<T>>) {
        constexpr bool is_position = !std::is_integral_v<T>;
        const Type::Kind kind = std::is_signed_v<Stored<T>> ? signed_integer : unsigned_integer;
        return {name_of<T>(), kind, is_position ? index_bits : bits, 0, is_position};
    } else {
        int mantissa_bits = std::numeric_limits<T>::digits - 1;
        if constexpr (std::is_class_v<T>) mantissa_bits = cubex::detail::float_format<T>.mantissa_bits;
        return {name_of<T>(),
                floating,
                bits,
                mantissa_bits,
                false,
                [](double value) -> u64 { return std::bit_cast<Bits<T>>(static_cast<T>(value)); },
                [](u64 word) -> double { return std::bit_cast<T>(static_cast<Bits<T>>(word)); }};
    }
}

}  // namespace operations
