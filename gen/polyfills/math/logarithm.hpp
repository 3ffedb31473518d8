// The first step of every logarithm: x = 2^e (1 + f), where 1 + f is between √½ and √2.
#pragma once
#include "polyfills/math/common.hpp"

namespace cubex::detail::gen::polyfills::math {

// 3 atanh s = 3 s + s³ + s⁵ P(s²) on [0, 0.172], to 2^-36.7 in f32 and 2^-66.2 in f64.
// With s = f / (2 + f), log(1 + f) is 2 atanh s.
inline constexpr Fit atanh_fit{std::array{0.6000023F, 0.42820573F, 0.35132065F},
                               std::array{0.600000000000035,
                                          0.4285714285509303,
                                          0.33333333790463926,
                                          0.27272675582834516,
                                          0.23080182367123542,
                                          0.19884108439034315,
                                          0.19805201572815134}};

// The e of a normal number, in the place of the exponent field.
template <class X> constexpr auto exponent_field(X x) {
    using F = FormatOf<X>;
    constexpr auto least = std::bit_cast<typename F::Bits>(std::numbers::sqrt2_v<element_t<X>> / 2);
    const auto above_least = bits(x) - lit<least>;
    return above_least & lit<F::sign | F::infinity>;
}

template <class X, class Field> constexpr auto fraction_of(X x, Field field) {
    return bit_cast<element_t<X>>(bits(x) - field) - 1_c;
}

template <class X, class Field> constexpr auto exponent_of(X, Field field) {
    using F = FormatOf<X>;
    const auto e = bit_cast<typename F::Signed>(field) >> lit<F::mantissa>;
    return cast<element_t<X>>(cast<i32>(e));
}

// `finish(e, f)` for any positive, finite x.
inline constexpr auto decomposed = fn([](auto x, auto finish) {
    using T = element_t<decltype(x)>;
    constexpr int lift = Format<T>::digits;
    const auto subnormal = x < limits<T>::min_positive;
    return let(
        select(subnormal, x * lit<two_to(lift)>, x),
        [](auto normal) { return exponent_field(normal); },
        [=](auto normal, auto field) {
            return finish(exponent_of(normal, field) - select(subnormal, cast<T>(lit<lift>), 0_c),
                          fraction_of(normal, field));
        });
});

}  // namespace cubex::detail::gen::polyfills::math
