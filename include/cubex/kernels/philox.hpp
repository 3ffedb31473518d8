// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3", 2011), and
// distributions. They use only sums and products that are rounded one by one, so every device gives the same bits.
#pragma once
#include <array>
#include <cubex/kernels/common/calling.hpp>
#include <numbers>

namespace cubex::detail::blocks {

// The sum of coefficient(k) x^k, for k below `terms`, by Horner's rule.
template <int terms, auto coefficient, int k = 0, class X> constexpr auto series(X x) {
    if constexpr (k + 1 == terms) {
        return cast<element_t<X>>(lit<coefficient(k)>);
    } else {
        return series<terms, coefficient, k + 1>(x) * x + lit<coefficient(k)>;
    }
}

// (-1)^k / (2k + odd)!
template <int odd> constexpr double circular_term(int k) {
    return k == 0 ? 1 : -circular_term<odd>(k - 1) / ((2 * k + odd) * (2 * k + odd - 1));
}
constexpr double atanh_term(int k) { return 1.0 / (2 * k + 1); }

template <class X> constexpr int by_type(int for_f32, int for_f64) {
    return sizeof(element_t<X>) == 4 ? for_f32 : for_f64;
}

// -2 log(u), for a normal u in (0, 1]. With u = m 2^e and m near 1, log(m) is 2 atanh((m - 1) / (m + 1)). Devices
// divide differently, so the reciprocal is by Newton's method.
inline constexpr auto radius_squared = fn<"radius_squared">([](auto u) {
    using F = element_t<decltype(u)>;
    using Signed = std::make_signed_t<Bits<F>>;
    Let<"m", F> m;
    Let<"iteration", u32> iteration;
    Let<"s", F> s;
    Var<"reciprocal", F> reciprocal;
    auto places = lit<by_type<F>(23, 52)>;
    auto exponent = (bit_cast<Signed>(u) - lit<std::bit_cast<Signed>(std::numbers::sqrt2_v<F> / 2)>) >> places;
    return block(
        m = bit_cast<F>(bit_cast<Signed>(u) - (exponent << places)),
        var(reciprocal = 0.745_c - 0.239_c * m),
        unroll(iteration, range(lit<by_type<F>(2, 4)>), reciprocal *= 2_c - (m + 1_c) * reciprocal),
        s = (m - 1_c) * reciprocal,
        cast<F>(-exponent) * lit<2 * std::numbers::ln2> - 4_c * s * series<by_type<F>(5, 11), atanh_term>(s * s));
});

// By Newton's method for the reciprocal square root, from a guess that halves the exponent.
inline constexpr auto root = fn<"root">([](auto x) {
    using F = element_t<decltype(x)>;
    constexpr Bits<F> guess =
        static_cast<Bits<F>>(u64{sizeof(F) == 4 ? 0x5F37'6000 : 0x5FE6'EC00} << (8 * sizeof(F) - 32));
    Let<"iteration", u32> iteration;
    Var<"r", F> r;
    return block(
        var(r = bit_cast<F>(lit<guess> - (bit_cast<Bits<F>>(x) >> 1_c))),
        unroll(iteration, range(lit<by_type<F>(3, 4)>), r *= 1.5_c - 0.5_c * x * r * r),
        x * r);
});

// The Box-Muller transform. The low bits of `turn` give an angle within a quadrant, and the top two say which.
template <class F>
inline constexpr auto normal_pair = fn<"box_muller">([](auto size, auto turn) {
    constexpr int digits = by_type<F>(24, 53);
    constexpr int bits = 8 * sizeof(F);
    constexpr double unit = 1.0 / static_cast<double>(u64{1} << digits);
    Let<"radius", F> radius;
    Let<"angle", F> angle;
    auto u = (cast<F>(size >> lit<bits - digits>) + 1_c) * lit<unit>;
    auto fraction = cast<F>(turn & lit<(u64{1} << digits) - 1>) * lit<unit>;
    auto x = series<by_type<F>(6, 10), circular_term<0>>(angle * angle);
    auto y = series<by_type<F>(5, 9), circular_term<1>>(angle * angle) * angle;
    auto quadrant = turn >> lit<bits - 2>;
    return precise(block(
        radius = root(radius_squared(u)),
        angle = (fraction - 0.5_c) * lit<std::numbers::pi / 2>,
        select((quadrant & 1_c) != 0_c, line(-y, x), line(x, y)) * select(quadrant >= 2_c, -radius, radius)));
});

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// The Philox4x32-10 random number generator: `philox(counter, key)` is a line of four random u32, from a counter of
/// four and a key of two.
inline constexpr auto philox = fn<"philox">([](auto counter, auto key) {
    Let<"round", u32> round;
    Var<"words", decltype(counter)> words;
    auto first = 0xD251'1F53_c;
    auto second = 0xCD9E'8D57_c;
    return block(
        var(words = counter),
        unroll(round, range(10_c),
            words = line(
                mul_hi(words[2_c], second) ^ words[1_c] ^ (key[0_c] + round * 0x9E37'79B9_c),
                words[2_c] * second,
                mul_hi(words[0_c], first) ^ words[3_c] ^ (key[1_c] + round * 0xBB67'AE85_c),
                words[0_c] * first)),
        words);
});

/// `standard_uniform<F>(words)` makes four f32 or two f64, uniform from 0 and below 1, from four random u32. Each takes
/// the top 24 or 53 of its own bits.
template <class F>
inline constexpr auto standard_uniform = fn<"standard_uniform">([](auto words) {
    if constexpr (sizeof(F) == 4) {
        return cast<F>(words >> 8_c) * 0x1p-24_c;
    } else {
        return cast<F>(bit_cast<Line<u64, 2>>(words) >> 11_c) * 0x1p-53_c;
    }
});

/// `standard_normal<F>(words)` makes four f32 or two f64, normal (Gaussian) with mean 0 and standard deviation 1, from
/// four random u32. None lies further out than 5.8 in f32, or 8.6 in f64.
template <class F>
inline constexpr auto standard_normal = fn<"standard_normal">([](auto words) {
    using detail::blocks::normal_pair;
    if constexpr (sizeof(F) == 4) {
        Let<"a", Line<F, 2>> a;
        Let<"b", Line<F, 2>> b;
        return block(
            a = normal_pair<F>(words[0_c], words[1_c]),
            b = normal_pair<F>(words[2_c], words[3_c]),
            line(a[0_c], a[1_c], b[0_c], b[1_c]));
    } else {
        auto wide = bit_cast<Line<u64, 2>>(words);
        return normal_pair<F>(wide[0_c], wide[1_c]);
    }
});

}  // namespace cubex::kernels
