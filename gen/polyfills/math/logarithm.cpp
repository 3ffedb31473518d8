// The logarithms, and the inverse hyperbolic functions.
#include "polyfills/math/logarithm.hpp"

namespace cubex::detail::gen::polyfills::math {
namespace {

// log(1 + f) = f + f² P(f) on [-0.293, 0.415], to 2^-24.9.
constexpr std::array log_fit{
    -0.4999999F, 0.33333972F, -0.25001836F, 0.1996132F, -0.16568793F, 0.14924479F, -0.14318584F, 0.08726628F};

constexpr Extended log10_2{0.3010299956639812, -2.8037281277851704e-18};

// log(1 + f) - f. In f64 a division is cheaper than the terms that it saves.
constexpr auto log_tail = fn([](auto f) {
    if constexpr (FormatOf<decltype(f)>::single) {
        return f * f * horner<log_fit>(f);
    } else {
        return let(f / (2_c + f), [=](auto s) {
            const auto z = s * s;
            return s * fma(z * lit<2.0 / 3>, fma(polynomial<atanh_fit>(z), z, 1_c), -f);
        });
    }
});

constexpr auto natural = fn([](auto e, auto f) { return fma(e, lit<std::numbers::ln2>, f + log_tail(f)); });

constexpr auto binary =
    fn([](auto e, auto f) { return e + fma(f, lit<std::numbers::log2e>, log_tail(f) * lit<std::numbers::log2e>); });

constexpr auto decimal = fn([](auto e, auto f) {
    constexpr int count = FormatOf<decltype(f)>::digits - 11;
    const auto small = fma(log_tail(f), lit<std::numbers::log10e>, e * lit<log10_2.tail(count)>);
    return fma(e, lit<log10_2.head(count)>, fma(f, lit<std::numbers::log10e>, small));
});

// `result`, unless the logarithm of x is not finite.
constexpr auto or_special = fn([](auto result, auto x) {
    using Limits = limits<element_t<decltype(x)>>;
    const auto not_positive = select(x == 0_c, Limits::neg_infinity, Limits::nan);
    return select(x > 0_c, select(x < Limits::infinity, result, x), not_positive);
});

template <const auto& base> constexpr auto logarithm = fn([](auto x) { return or_special(decomposed(x, base), x); });

// log(1 + x) + doublings ln 2. What rounding takes from 1 + x is given back to f.
constexpr auto log_of_1_plus = fn([](auto x, auto doublings) {
    using T = element_t<decltype(x)>;
    using F = Format<T>;
    return let(
        1_c + x,
        [](auto sum) { return exponent_field(sum); },
        [=](auto sum, auto field) {
            // 2^-e. Without `max` the greatest e would make it infinite.
            const auto unscale = max(bit_cast<T>(lit<F::bias * F::exponent_one> - field), 0_c);
            const auto f = fma(x - (sum - 1_c), unscale, fraction_of(sum, field));
            return or_special(natural(exponent_of(sum, field) + doublings, f), sum);
        });
});

template <class X> constexpr auto zero_like(X) { return cast<element_t<X>>(0_c); }

constexpr auto logarithm_of_1_plus = fn([](auto x) { return select(x == 0_c, x, log_of_1_plus(x, zero_like(x))); });

// log(1 + near), or log 2x where x is so large that the two are equal and `near` may have overflowed.
constexpr auto area = fn([](auto x, auto near) {
    const auto large = x > lit<two_to(FormatOf<decltype(x)>::digits)>;
    return log_of_1_plus(select(large, x, near), select(large, 1_c, zero_like(x)));
});

constexpr auto area_sine = fn([](auto x) {
    const auto a = abs(x);
    return flipped(area(a, fma(a, a / (1_c + root(fma(a, a, 1_c))), a)), bits(x));
});

constexpr auto area_cosine = fn([](auto x) {
    const auto t = x - 1_c;
    return select(x < 1_c, limits<element_t<decltype(x)>>::nan, area(x, t + root(fma(t, t, 2_c * t))));
});

constexpr auto area_tangent = fn([](auto x) {
    const auto a = abs(x);
    const auto result = 0.5_c * log_of_1_plus(fma(2_c * a, a / (1_c - a), 2_c * a), zero_like(x));
    return select(a > 1_c, limits<element_t<decltype(x)>>::nan, flipped(result, bits(x)));
});

}  // namespace

void define_logarithms(Definitions& all) {
    define_unary<Op::log>(all, logarithm<natural>);
    define_unary<Op::log2>(all, logarithm<binary>);
    define_unary<Op::log10>(all, logarithm<decimal>);
    define_unary<Op::log1p>(all, logarithm_of_1_plus);
    define_unary<Op::asinh>(all, area_sine);
    define_unary<Op::acosh>(all, area_cosine);
    define_unary<Op::atanh>(all, area_tangent);
}

}  // namespace cubex::detail::gen::polyfills::math
