// What the math polyfills share.
//
// A target may promise only that + - * are rounded correctly. So nothing here needs `fma` to be fused, `/` and `rsqrt`
// may be a few ulp out, and only erf uses a transcendental of the device. Products that must be exact have short
// factors.
//
// Each polynomial is a minimax fit, by Remez's exchange on 400 Chebyshev points in 45-digit arithmetic. Coefficients
// were rounded from the lowest up, fitting the rest again after each (in f64, after the first three). The stated error
// is that of the whole formula on those points, with the rounded coefficients and exact arithmetic, and is relative
// unless it says otherwise.
#pragma once
#include <array>
#include <cubex/lang/control.hpp>
#include <limits>
#include <numbers>

#include "polyfills/define.hpp"

namespace cubex::detail::gen::polyfills::math {

void define_exponentials(Definitions& all);
void define_logarithms(Definitions& all);
void define_powers(Definitions& all);
void define_error_functions(Definitions& all);
void define_circular(Definitions& all);
void define_inverse_circular(Definitions& all);
void define_algebraic(Definitions& all);

template <class T> struct Format {
    static constexpr bool single = std::is_same_v<T, f32>;
    using Bits = std::conditional_t<single, u32, u64>;
    using Signed = std::make_signed_t<Bits>;

    static constexpr int width = single ? 32 : 64;
    static constexpr int digits = std::numeric_limits<T>::digits;
    static constexpr int mantissa = digits - 1;
    static constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
    static constexpr Bits sign = Bits{1} << (width - 1);
    static constexpr Bits exponent_one = Bits{1} << mantissa;
    static constexpr Bits infinity = sign - exponent_one;
};

template <class X> using FormatOf = Format<element_t<X>>;

constexpr double two_to(int power) { return std::bit_cast<double>(static_cast<u64>(1023 + power) << 52); }

template <class X> constexpr auto bits(X) { return bit_cast<typename FormatOf<X>::Bits>(X{}); }

// `x` with its sign changed if the top bit of `word` is set.
template <class X, class Word> constexpr auto flipped(X, Word) {
    return bit_cast<element_t<X>>(bits(X{}) ^ (Word{} & lit<FormatOf<X>::sign>));
}

// The leading `count` binary digits of `x`. What is left, `x - head`, is exact.
template <int count, class X> constexpr auto head(X) {
    using F = FormatOf<X>;
    return bit_cast<element_t<X>>(bits(X{}) & lit<(~typename F::Bits{} << (F::digits - count))>);
}

// A constant as the sum of a double and the error of that double.
struct Extended {
    double value;
    double error;

    [[nodiscard]] constexpr double head(int count) const {
        return std::bit_cast<double>(std::bit_cast<u64>(value) & ~u64{} << (53 - count));
    }
    [[nodiscard]] constexpr double tail(int count) const { return value - head(count) + error; }
};

inline constexpr Extended ln_2{std::numbers::ln2, 2.3190468138462996e-17};

// The coefficients of a polynomial, lowest first, for each type.
template <class Single, class Double> struct Fit {
    Single for_f32;
    Double for_f64;
};
template <class Single, class Double> Fit(Single, Double) -> Fit<Single, Double>;

template <class T, const auto& fit> constexpr auto coefficients() {
    if constexpr (!requires { fit.for_f32; }) {
        return fit;
    } else if constexpr (Format<T>::single) {
        return fit.for_f32;
    } else {
        return fit.for_f64;
    }
}

template <const auto& fit, std::size_t from = 0, class X> constexpr auto horner(X x) {
    constexpr auto all = coefficients<element_t<X>, fit>();
    if constexpr (from + 1 == all.size()) {
        return lit<all[from]>;
    } else {
        return fma(horner<fit, from + 1>(x), x, lit<all[from]>);
    }
}

// Takes a Fit, or the array of one type.
template <const auto& fit> inline constexpr auto polynomial = fn([](auto x) { return horner<fit>(x); });

// x + x³ P(x²)
template <const auto& fit>
inline constexpr auto odd_series =
    fn([](auto x) { return let(x * x, [=](auto z) { return fma(z * horner<fit>(z), x, x); }); });

// a / b after one step of Newton's, since an f32 division may be 2.5 ulp out. Both must be finite.
inline constexpr auto quotient = fn([](auto a, auto b) {
    if constexpr (FormatOf<decltype(a)>::single) {
        return let(1_c / b, [=](auto inverse) { return fma(fma(-(a * inverse), b, a), inverse, a * inverse); });
    } else {
        return a / b;
    }
});

// The square root of 0 or of a normal number, likewise refined.
inline constexpr auto root = fn([](auto x) {
    return let(rsqrt(max(x, limits<element_t<decltype(x)>>::min_positive)), [=](auto inverse) {
        const auto guess = x * inverse;
        return fma(fma(-guess, guess, x), 0.5_c * inverse, guess);
    });
});

// A driver would otherwise be free to rearrange the steps that cancel each other's rounding.
template <class F> inline constexpr auto as_written = fn([](auto... x) { return precise(F{}(x...)); });

template <Op op, class F> void define_unary(Definitions& all, F) {
    define<op, f32>(all, needs_math, as_written<F>);
    define<op, f64>(all, needs_math, as_written<F>);
}

template <Op op, class F> void define_binary(Definitions& all, F) {
    define<op, f32, f32>(all, needs_math, as_written<F>);
    define<op, f64, f64>(all, needs_math, as_written<F>);
}

}  // namespace cubex::detail::gen::polyfills::math
