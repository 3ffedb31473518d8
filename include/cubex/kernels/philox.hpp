// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3", 2011), and
// distributions. They use only sums and products that are rounded one by one, so every device gives the same bits.
#pragma once
#include <array>
#include <cubex/kernels/common/calling.hpp>
#include <numbers>

namespace cubex::detail::blocks {

// The sum of coefficient(k) x^k, for k below `terms`.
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

template <int rounds>
inline constexpr auto refine = fn([](auto guess, auto improve) {
    return let(var(guess),
        [=](auto x) { return block(unroll(range(lit<rounds>), [=](auto) { return x = improve(x); }), x); });
});

// -2 log(u), for a normal u in (0, 1]. With u = m 2^e and m near 1, log(m) is 2 atanh((m - 1) / (m + 1)).
inline constexpr auto radius_squared = fn([](auto u) {
    using F = element_t<decltype(u)>;
    using Signed = std::make_signed_t<Bits<F>>;
    auto places = lit<by_type<F>(23, 52)>;
    auto exponent = (bit_cast<Signed>(u) - lit<std::bit_cast<Signed>(std::numbers::sqrt2_v<F> / 2)>) >> places;
    return let(bit_cast<F>(bit_cast<Signed>(u) - (exponent << places)), [=](auto m) {
        auto improve = fn([=](auto r) { return r * (2_c - (m + 1_c) * r); });
        return let((m - 1_c) * refine<by_type<F>(2, 4)>(0.745_c - 0.239_c * m, improve), [=](auto s) {
            return cast<F>(-exponent) * lit<2 * std::numbers::ln2> -
                   4_c * s * series<by_type<F>(5, 11), atanh_term>(s * s);
        });
    });
});

// By Newton's method for the reciprocal, from a guess that halves the exponent.
inline constexpr auto root = fn([](auto x) {
    using F = element_t<decltype(x)>;
    constexpr Bits<F> guess =
        static_cast<Bits<F>>(u64{sizeof(F) == 4 ? 0x5F37'6000 : 0x5FE6'EC00} << (8 * sizeof(F) - 32));
    auto improve = fn([=](auto r) { return r * (1.5_c - 0.5_c * x * r * r); });
    return x * refine<by_type<F>(3, 4)>(bit_cast<F>(lit<guess> - (bit_cast<Bits<F>>(x) >> 1_c)), improve);
});

// Box and Muller's two numbers. The low bits of `turn` give an angle within a quarter turn, and the top two say which.
template <class F>
inline constexpr auto normal_pair = fn([](auto size, auto turn) {
    constexpr int digits = by_type<F>(24, 53);
    constexpr int bits = 8 * sizeof(F);
    constexpr double unit = 1.0 / static_cast<double>(u64{1} << digits);
    auto u = (cast<F>(size >> lit<bits - digits>) + 1_c) * lit<unit>;
    auto fraction = cast<F>(turn & lit<(u64{1} << digits) - 1>) * lit<unit>;
    return precise(
        let(root(radius_squared(u)), (fraction - 0.5_c) * lit<std::numbers::pi / 2>, [=](auto radius, auto angle) {
            auto x = series<by_type<F>(6, 10), circular_term<0>>(angle * angle);
            auto y = series<by_type<F>(5, 9), circular_term<1>>(angle * angle) * angle;
            auto quarter = turn >> lit<bits - 2>;
            return select((quarter & 1_c) != 0_c, line(-y, x), line(x, y)) * select(quarter >= 2_c, -radius, radius);
        }));
});

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// Four random words, from a counter of four words and a key of two.
inline constexpr auto philox = fn([](auto counter, auto key) {
    return let(var(counter), [=](auto words) {
        auto rounds = unroll(range(10_c), [=](auto round) {
            auto first = 0xD251'1F53_c;
            auto second = 0xCD9E'8D57_c;
            return words = line(mul_hi(words[2_c], second) ^ words[1_c] ^ (key[0_c] + round * 0x9E37'79B9_c),
                       words[2_c] * second,
                       mul_hi(words[0_c], first) ^ words[3_c] ^ (key[1_c] + round * 0xBB67'AE85_c),
                       words[0_c] * first);
        });
        return block(rounds, words);
    });
});

/// Four f32 or two f64 in [0, 1), from four random words. Each takes the top 24 or 53 bits of its own.
template <class F>
inline constexpr auto standard_uniform = fn([](auto words) {
    if constexpr (sizeof(F) == 4) {
        return cast<F>(words >> 8_c) * 0x1p-24_c;
    } else {
        return cast<F>(bit_cast<Line<u64, 2>>(words) >> 11_c) * 0x1p-53_c;
    }
});

/// The same with mean 0 and deviation 1. None lies further out than 5.8 in f32, or 8.6 in f64.
template <class F>
inline constexpr auto standard_normal = fn([](auto words) {
    using detail::blocks::normal_pair;
    if constexpr (sizeof(F) == 4) {
        return let(normal_pair<F>(words[0_c], words[1_c]), normal_pair<F>(words[2_c], words[3_c]), [](auto a, auto b) {
            return line(a[0_c], a[1_c], b[0_c], b[1_c]);
        });
    } else {
        auto wide = bit_cast<Line<u64, 2>>(words);
        return normal_pair<F>(wide[0_c], wide[1_c]);
    }
});

}  // namespace cubex::kernels
