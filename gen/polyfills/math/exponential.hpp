// The steps of e^x = 2^k e^r, where k is whole and |r| <= ln(2) / 2.
#pragma once
#include "polyfills/math/common.hpp"

namespace cubex::detail::gen::polyfills::math {

// e^r - 1 = r + r² P(r) on [-0.35, 0.35], to 2^-26.0 in f32 and 2^-55.3 in f64.
inline constexpr Fit exp_fit{std::array{0.49999997F, 0.16666538F, 0.041667547F, 0.00836728F, 0.001386341F},
                             std::array{0.5000000000000006,
                                        0.16666666666666582,
                                        0.0416666666665709,
                                        0.008333333333395969,
                                        0.0013888888933748088,
                                        0.0001984126970265039,
                                        2.4801502414163646e-05,
                                        2.7557423071016037e-06,
                                        2.76272489734408e-07,
                                        2.504886392400476e-08}};

inline constexpr auto exp_near_0 = fn([](auto r) { return fma(fma(horner<exp_fit>(r), r, 1_c), r, 1_c); });
inline constexpr auto expm1_near_0 = fn([](auto r) { return fma(horner<exp_fit>(r), r * r, r); });

// Adding this rounds a number to a whole k, and leaves k + 2 bias in the low bits. The sum is called `shifted`.
template <class X> inline constexpr double shift = 1.5 * two_to(FormatOf<X>::mantissa) + 2 * FormatOf<X>::bias;

// Past this k, of either sign, the result is 0 or infinite.
template <class X> inline constexpr double last_k = FormatOf<X>::bias + FormatOf<X>::digits + 8;

template <class X> constexpr auto shifted_k(X x) { return fma(x, lit<std::numbers::log2e>, lit<shift<X>>); }

// x - k ln 2. The head of ln 2 leaves room for every k, so the first product is exact.
inline constexpr auto exp_remainder = fn([](auto x, auto shifted) {
    constexpr int count = FormatOf<decltype(x)>::digits - 11;
    const auto k = shifted - lit<shift<decltype(x)>>;
    return fma(k, lit<-ln_2.tail(count)>, fma(k, lit<-ln_2.head(count)>, x));
});

// 2^k, which must be a normal number.
template <class X> constexpr auto power_of_two(X shifted) {
    using F = FormatOf<X>;
    return bit_cast<element_t<X>>((bits(shifted) - lit<F::bias>) << lit<F::mantissa>);
}

// 2^k x, by two normal factors, so that the last product alone overflows or underflows.
inline constexpr auto scaled = fn([](auto x, auto shifted) {
    using T = element_t<decltype(x)>;
    using F = Format<T>;
    const auto half = (bits(shifted) << lit<F::mantissa - 1>)&lit<F::infinity>;
    const auto whole = bits(shifted) << lit<F::mantissa>;
    return x * bit_cast<T>(half) * bit_cast<T>(whole - half);
});

}  // namespace cubex::detail::gen::polyfills::math
