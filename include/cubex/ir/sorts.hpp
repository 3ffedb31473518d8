// Types as constant data, so that one set of rules serves the C++ compiler and the generator.
#pragma once
#include <cubex/ir/elements.hpp>

namespace cubex::detail {

// name, C++ type, bits
// clang-format off
#define CUBEX_DETAIL_ELEMS(X) \
    /** A `bool`, in one byte. */ X(boolean, bool, 8) \
    /** A signed 8-bit integer. */ X(i8, i8, 8) \
    /** A signed 16-bit integer. */ X(i16, i16, 16) \
    /** A signed 32-bit integer. */ X(i32, i32, 32) \
    /** A signed 64-bit integer. */ X(i64, i64, 64) \
    /** The signed position of a kernel, which no buffer holds. */ X(isize, isize, 32) \
    /** An unsigned 8-bit integer. */ X(u8, u8, 8) \
    /** An unsigned 16-bit integer. */ X(u16, u16, 16) \
    /** An unsigned 32-bit integer. */ X(u32, u32, 32) \
    /** An unsigned 64-bit integer. */ X(u64, u64, 64) \
    /** The position or length of a kernel, which no buffer holds. */ X(usize, usize, 32) \
    /** Half precision. */ X(f16, f16, 16) \
    /** bfloat16. */ X(bf16, bf16, 16) \
    /** Single precision. */ X(f32, f32, 32) \
    /** Double precision. */ X(f64, f64, 64) \
    /** FP8 with 4 bits of exponent and 3 of mantissa. */ X(e4m3, e4m3, 8) \
    /** FP8 with 5 bits of exponent and 2 of mantissa. */ X(e5m2, e5m2, 8)
// clang-format on

enum class Elem : u8 {
    none,  ///< Any other type, such as a struct.
#define CUBEX_ROW(name, type, bits) name,
    CUBEX_DETAIL_ELEMS(CUBEX_ROW)
#undef CUBEX_ROW
};

// In memory. For usize and isize it is the least that they may have.
constexpr int bits_of(Elem elem) {
#define CUBEX_ROW(name, type, bits) bits,
    constexpr int table[] = {0, CUBEX_DETAIL_ELEMS(CUBEX_ROW)};
#undef CUBEX_ROW
    return table[static_cast<int>(elem)];
}

constexpr const char* spelling_of(Elem elem) {
#define CUBEX_ROW(name, type, bits) #type,
    constexpr const char* names[] = {"void", CUBEX_DETAIL_ELEMS(CUBEX_ROW)};
#undef CUBEX_ROW
    return names[static_cast<int>(elem)];
}

constexpr Elem unsigned_of(int bits) {
    return bits == 8 ? Elem::u8 : bits == 16 ? Elem::u16 : bits == 32 ? Elem::u32 : Elem::u64;
}

constexpr bool is_signed(Elem elem) { return elem >= Elem::i8 && elem <= Elem::isize; }
constexpr bool is_int(Elem elem) { return elem >= Elem::i8 && elem <= Elem::usize; }
constexpr bool is_float(Elem elem) { return elem >= Elem::f16 && elem <= Elem::f64; }
constexpr bool is_fp8(Elem elem) { return elem >= Elem::e4m3; }
constexpr bool is_size(Elem elem) { return elem == Elem::usize || elem == Elem::isize; }
constexpr bool is_line_width(std::size_t lanes) { return lanes >= 1 && lanes <= 16 && (lanes & (lanes - 1)) == 0; }

struct Sort {
    enum class Kind : u8 {
        number,       // a scalar or a line, bool included
        whole,        // an integer literal that has met no type yet
        real,         // a decimal literal that has met no type yet
        record,       // a struct or a tuple
        memory,       // a buffer, a tensor, an array or a slice
        tile,         // a matrix that a whole cube holds
        statement,    // gives no value
        declaration,  // binds a name, as an operand of let
        raw,          // a number of C++
        uncalled,     // `len` without its parentheses
        arms,         // a choice between values of different types
        poison,       // comes from a mistake that has been reported
        other,
    };

    Kind kind = Kind::other;
    Elem elem = Elem::none;
    int lanes = 0;  // 0 for a scalar
    bool negative = false;
    u64 magnitude = 0;       // of a whole literal; or a tile's rows << 32 | columns
    bool is_vector = false;  // whether its lanes are a Vec's. To the generator that is a record

    [[nodiscard]] constexpr bool is_literal() const { return kind == Kind::whole || kind == Kind::real; }
    [[nodiscard]] constexpr bool is_value() const { return kind <= Kind::record; }
    [[nodiscard]] constexpr bool is_tile() const { return kind == Kind::tile; }
    // Anything but a tile has one of each.
    [[nodiscard]] constexpr u32 rows() const { return is_tile() ? static_cast<u32>(magnitude >> 32) : 1; }
    [[nodiscard]] constexpr u32 columns() const { return is_tile() ? static_cast<u32>(magnitude) : 1; }
    friend constexpr bool operator==(const Sort&, const Sort&) = default;
};

constexpr Sort number_sort(Elem elem, int lanes = 0) { return {Sort::Kind::number, elem, lanes}; }
constexpr Sort tile_sort(Elem elem, u32 rows, u32 columns) {
    return {Sort::Kind::tile, elem, 0, false, u64{rows} << 32 | columns};
}
// Anything but a tile is its own.
constexpr Sort element_sort(Sort sort) { return sort.is_tile() ? number_sort(sort.elem) : sort; }

}  // namespace cubex::detail
