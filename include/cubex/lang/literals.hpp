// Constants: literals, lit<> and limits<>.
#pragma once
#include <bit>
#include <cubex/lang/elements.hpp>

namespace cubex::detail::front {

struct Parsed {
    bool whole = true;
    bool fits = true;
    u64 value = 0;
};

// The compiler has already checked that `text` is a number of C++.
constexpr Parsed parse_literal(const char* text) {
    Parsed parsed;
    u64 base = 10;
    if (text[0] == '0') {
        const char mark = static_cast<char>(text[1] | 0x20);
        base = mark == 'x' ? 16 : mark == 'b' ? 2 : 8;
        if (base != 8) text += 2;
    }
    for (; *text != '\0'; ++text) {
        if (*text == '\'') continue;
        const char letter = static_cast<char>(*text | 0x20);
        if (*text == '.' || letter == (base == 16 ? 'p' : 'e')) return {false};
        const auto digit = static_cast<u64>(*text <= '9' ? *text - '0' : letter - 'a' + 10);
        parsed.fits = parsed.fits && parsed.value <= (~0ULL - digit) / base;
        parsed.value = parsed.value * base + digit;
    }
    return parsed;
}

// A decimal keeps its digits, so that it is rounded once, into the type that it meets.
template <char... digits> struct Literal {
    static constexpr Parsed parsed = parse_literal(spelled<digits...>);
    using tree = std::conditional_t<parsed.whole, WholeTree<false, parsed.value>,
                                    Node<Op::literal, Decimal<false, digits...>, 0>>;
    using handle = typename Unless<unless(parsed.fits, Fault::literal_does_not_fit)>::template handle<tree>;
};

// Any number in one form, so that lit<4>, lit<4U> and 4_c are one type.
struct Constant {
    Sort::Kind kind;
    bool negative = false;
    u64 bits;

    constexpr Constant(bool value) : kind(Sort::Kind::number), bits(value ? 1 : 0) {}
    template <class T> constexpr Constant(T value) : kind(Sort::Kind::whole), bits(0) {
        if constexpr (std::is_enum_v<T>) {
            *this = Constant(+static_cast<std::underlying_type_t<T>>(value));
        } else if constexpr (IntegerConstant<T>) {
            *this = Constant(T::value);
        } else if constexpr (std::is_integral_v<T>) {
            if constexpr (std::is_signed_v<T>) negative = value < 0;
            bits = negative ? 0 - static_cast<u64>(value) : static_cast<u64>(value);
        } else {
            kind = Sort::Kind::real;
            bits = std::bit_cast<u64>(static_cast<double>(value));
        }
    }
};

// The parameter is not itself a Constant, since g++ 12 crashes on that conversion inside a template.
template <auto value> struct Lit {
    static constexpr Constant constant{value};
    using tree = std::conditional_t<
        constant.kind == Sort::Kind::whole, WholeTree<constant.negative, constant.bits>,
        std::conditional_t<constant.kind == Sort::Kind::real, Node<Op::literal, Real<constant.bits>, 0>,
                           Node<Op::constant, bool, constant.bits>>>;
};

template <auto value> struct Bytes {};

// What is no number is a record or a line, which the generator reads from its bytes.
template <auto value>
    requires(!std::is_constructible_v<double, decltype(value)> && !std::is_enum_v<decltype(value)>)
struct Lit<value> {
    using T = std::remove_cv_t<decltype(value)>;
    using tree =
        std::conditional_t<is_storable<T>, Node<Op::constant, T, 0, Node<Op::data, Bytes<value>, 0>>, PoisonTree>;
};
template <class Tree>
using LitOf = std::conditional_t<std::is_same_v<Tree, PoisonTree>, Refusal<Fault::bad_element>, HandleOf<Tree>>;

// For usize and isize, `bits` is the 64-bit pattern, and the generator keeps the upper half of it for 32 bits.
template <class T, u64 bits> using Typed = Make<Op::constant, T, bits>;
template <int value> using Int32 = Typed<i32, static_cast<u32>(value)>;

template <class T> struct IntegerLimits {
private:
    static constexpr Elem elem = sort_of<T>.elem;
    static constexpr int width = is_size(elem) ? 64 : bits_of(elem);

public:
    /// The greatest finite value.
    static constexpr Typed<T, (~0ULL >> (64 - width + (is_signed(elem) ? 1 : 0)))> max{};
    /// The lowest finite value.
    static constexpr Typed<T, is_signed(elem) ? 1ULL << (width - 1) : 0> min{};
    /// The width of an integer type, as a `u32`.
    static constexpr std::conditional_t<is_size(elem), Make<Op::count_ones, u32, 0, Typed<usize, ~0ULL>>,
                                        Typed<u32, width>>
        bits{};
};

template <class T, int exponent, int mantissa, bool has_infinity = true> struct FiniteLimits {
protected:
    static constexpr u64 sign = 1ULL << (exponent + mantissa);
    static constexpr u64 top = sign - (1ULL << mantissa);

private:
    static constexpr u64 largest = has_infinity ? top - 1 : sign - 2;
    static constexpr int bias = (1 << (exponent - 1)) - 1;
    static constexpr int high = bias + (has_infinity ? 1 : 2);
    static constexpr int decimal(int power) { return static_cast<int>(power * 0.30102999566398); }

public:
    static constexpr Typed<T, largest> max{};
    static constexpr Typed<T, sign | largest> min{};
    /// The gap between 1 and the next float.
    static constexpr Typed<T, static_cast<u64>(bias - mantissa) << mantissa> epsilon{};
    /// A quiet NaN.
    static constexpr Typed<T, has_infinity ? top | 1ULL << (mantissa - 1) : sign - 1> nan{};
    /// The least positive normal float.
    static constexpr Typed<T, 1ULL << mantissa> min_positive{};
    /// The decimal digits that a float keeps, as a `u32`.
    static constexpr Typed<u32, decimal(mantissa)> digits{};
    /// The binary digits of a float's significand, as a `u32`.
    static constexpr Typed<u32, mantissa + 1> mantissa_digits{};
    /// The base of a float's exponent, which is 2.
    static constexpr Typed<u32, 2> radix{};
    /// One more than the least exponent of a normal float, as C's `FLT_MIN_EXP`.
    static constexpr Int32<2 - bias> min_exp{};
    /// One more than the greatest exponent of a finite float, as C's `FLT_MAX_EXP`.
    static constexpr Int32<high> max_exp{};
    /// The least power of 10 that is a normal float.
    static constexpr Int32<decimal(1 - bias)> min_10_exp{};
    /// The greatest power of 10 that is a finite float.
    static constexpr Int32<decimal(high)> max_10_exp{};
};

template <class T, int exponent, int mantissa> struct FloatLimits : FiniteLimits<T, exponent, mantissa> {
    /// Positive infinity, which `e4m3` lacks.
    static constexpr Typed<T, FloatLimits::top> infinity{};
    /// Negative infinity, which `e4m3` lacks.
    static constexpr Typed<T, FloatLimits::sign | FloatLimits::top> neg_infinity{};
};

constexpr int exponent_bits(Elem elem) {
    return elem == Elem::f64 ? 11 : elem == Elem::f32 || elem == Elem::bf16 ? 8 : elem == Elem::e4m3 ? 4 : 5;
}

template <class T, Elem elem = sort_of<T>.elem, int exponent = exponent_bits(elem),
          int mantissa = bits_of(elem) - 1 - exponent>
using LimitsOf = std::conditional_t<is_int(elem), IntegerLimits<T>,
                                    std::conditional_t<elem == Elem::e4m3, FiniteLimits<T, exponent, mantissa, false>,
                                                       FloatLimits<T, exponent, mantissa>>>;

template <class T> struct Limits : LimitsOf<std::conditional_t<(sort_of<T>.elem > Elem::boolean), T, f32>> {
    static_assert(sort_of<T>.elem > Elem::boolean, "cubex: limits<T> takes a type of number, or a Line of one");
};
template <class T, int n> struct Limits<Line<T, n>> : Limits<T> {};

}  // namespace cubex::detail::front

namespace cubex::detail {
template <auto value> inline constexpr TypeInfo type_info<front::Bytes<value>>{.data = &value};
}  // namespace cubex::detail

namespace cubex::lang {

/// `2_c`, `0xFF_c`, `0.5_c`: a literal, which takes the type that it meets.
template <char... digits> constexpr typename detail::front::Literal<digits...>::handle operator""_c() { return {}; }

/// A constexpr number, enumerator or bool of C++ as a literal; or a struct, an array or a line as a constant.
template <auto value> inline constexpr auto lit = detail::front::LitOf<typename detail::front::Lit<value>::tree>{};

/// The limits of a type of number, as typed constants of a kernel, such as `limits<f32>::neg_infinity`.
template <class T> using limits = detail::front::Limits<T>;

}  // namespace cubex::lang
