// pow and powi.
#include "polyfills/math/exponential.hpp"
#include "polyfills/math/logarithm.hpp"

namespace cubex::detail::gen::polyfills::math {
namespace {

constexpr Extended two_thirds_log2_e{0.9617966939259756, 5.0577616648125907e-17};

// The product of two numbers of so many digits is exact.
template <class X> constexpr int half_digits = FormatOf<X>::digits / 2;
template <class X> constexpr auto half_head(X x) { return head<half_digits<X>>(x); }

// An error in y log2 x is a relative error in the result, so the logarithm needs about ten more digits than the type
// has. It is carried as a `high` of half the digits and a `low`, and each step below hands on such a pair.

// 2^(high + low)
constexpr auto two_to_the_sum = fn([](auto high, auto low) {
    using X = decltype(high);
    return let(min(max(high + low, lit<-last_k<X>>), lit<last_k<X>>) + lit<shift<X>>, [=](auto shifted) {
        const auto k = shifted - lit<shift<X>>;
        const auto r = high - k + low;
        return scaled(exp_near_0(min(max(r, -1_c), 1_c) * lit<std::numbers::ln2>), shifted);
    });
});

// 2^(y (e + high + low))
constexpr auto raised = fn([](auto y, auto e, auto high, auto low) {
    return let(half_head(e + high + low), half_head(y), [=](auto log_high, auto y_high) {
        const auto log_low = e - log_high + high + low;
        return two_to_the_sum(y_high * log_high, fma(y - y_high, log_high, y * log_low));
    });
});

// (2^e (1 + f))^y. The quotient f / (2 + f) is cut to an s so short that the first two terms of the series are exact,
// or in f32 nearly so. Then atanh(f / (2 + f)) is atanh s + atanh d, for a d that is small.
constexpr auto power_of_parts = fn([](auto e, auto f, auto y) {
    using F = FormatOf<decltype(f)>;
    constexpr int short_digits = F::single ? 11 : 17;
    constexpr int half = half_digits<decltype(f)>;
    return let(
        head<short_digits>(f / (2_c + f)),
        [=](auto s) {
            const auto f_high = head<F::digits - short_digits>(f);
            return fma(-s, f - f_high, fma(-s, f_high, fma(s, -2_c, f))) / fma(-s, f, 2_c + f);
        },
        [](auto s, auto) { return s * s * s; },
        [](auto s, auto, auto cube) { return half_head(fma(s, 3_c, cube)); },
        [=](auto s, auto d, auto cube, auto high) {
            const auto rest = fma(cube * (s * s), polynomial<atanh_fit>(s * s), d * fma(d, d, 3_c));
            const auto low = fma(s, 3_c, -high) + cube + rest;
            return raised(y,
                          e,
                          high * lit<two_thirds_log2_e.head(half)>,
                          fma(high, lit<two_thirds_log2_e.tail(half)>, low * lit<two_thirds_log2_e.value>));
        });
});

constexpr auto power = fn([](auto x, auto y) {
    using T = element_t<decltype(x)>;
    using Limits = limits<T>;
    // Past this, every base but 1 overflows or underflows, and up to it y log2 x is finite.
    constexpr double huge = two_to(Format<T>::digits + 12);
    const auto a = abs(x);
    const auto finish = fn([=](auto e, auto f) { return power_of_parts(e, f, min(max(y, lit<-huge>), lit<huge>)); });

    const auto whole = trunc(y) == y;
    const auto odd = whole & (trunc(0.5_c * y) != 0.5_c * y);
    const auto extreme = (a == 0_c) | (a == Limits::infinity);
    const auto undefined = is_nan(x) | is_nan(y) | ((x < 0_c) & !whole & !extreme);
    const auto at_extreme = select((a == 0_c) == (y < 0_c), Limits::infinity, 0_c);
    return let(select(extreme, at_extreme, decomposed(a, finish)), [=](auto size) {
        const auto result = select(undefined, Limits::nan, select(odd, flipped(size, bits(x)), size));
        return select((y == 0_c) | (x == 1_c), 1_c, result);
    });
});

// x^n for n up to 8, with at most n - 1 roundings. A constant n leaves only the products.
constexpr auto small_power = fn([](auto x, auto n) {
    const auto factor = [=](auto bit, auto value) { return select((n & bit) != 0_c, value, 1_c); };
    const auto x2 = x * x;
    const auto x4 = x2 * x2;
    return select(n == 8_c, x4 * x4, factor(1_c, x) * factor(2_c, x2) * factor(4_c, x4));
});

// x^-n for n up to 4. x is scaled first, since x^n may overflow or lose digits where its reciprocal does neither.
constexpr auto small_inverse_power = fn([](auto x, auto n) {
    using T = element_t<decltype(x)>;
    constexpr int places = Format<T>::digits + 3;
    const auto step = select(abs(x) > 1_c, lit<two_to(-places)>, cast<T>(lit<two_to(places)>));
    return 1_c / small_power(x * step, n) * small_power(step, n);
});

// An f32 holds only the top 24 bits of n. Where there are more, the result is finite only for an x very close to 1, and
// so the other bits contribute 1 + rest (x - 1).
constexpr auto large_power = fn([](auto x, auto n, auto count) {
    using T = element_t<decltype(x)>;
    if constexpr (Format<T>::single) {
        const auto rest = count & (0xFF_c >> leading_zeros(count));
        const auto direction = select(n < 0_c, -1_c, cast<T>(1_c));
        const auto step = min(max(abs(x) - 1_c, -0x1p-10_c), 0x1p-10_c);
        return let(pow(abs(x), direction * cast<T>(count - rest)) * fma(direction * cast<T>(rest), step, 1_c),
                   [=](auto size) { return flipped(size, bits(x) & (count << 31_c)); });
    } else {
        return pow(x, cast<T>(n));
    }
});

constexpr auto integer_power = fn([](auto x, auto n) {
    const auto count = bit_cast<u32>(select(n < 0_c, -n, n));
    return if_((n < -4_c) | (n > 8_c),
               large_power(x, n, count),
               if_(n < 0_c, small_inverse_power(x, count), small_power(x, count)));
});

}  // namespace

void define_powers(Definitions& all) {
    define_binary<Op::pow>(all, power);
    define<Op::powi, f32, i32>(all, always, integer_power);
    define<Op::powi, f64, i32>(all, always, integer_power);
}

}  // namespace cubex::detail::gen::polyfills::math
