// Roots of unity (twiddle factors): as constants, and worked out by a kernel, which so needs no table and no plan.
#pragma once
#include <array>
#include <cubex/kernels/functions.hpp>
#include <cubex/linear.hpp>
#include <numbers>

namespace cubex::detail::blocks::fourier {

using namespace cubex::kernels;
using namespace cubex::linear;

// The coefficient of x^power in the Taylor series of the sine, or of the cosine if the power is even.
constexpr long double taylor(int power) {
    long double coefficient = power / 2 % 2 == 0 ? 1 : -1;
    for (int factor = 2; factor <= power; ++factor) coefficient /= factor;
    return coefficient;
}

// The real or the imaginary part of exp(-2 pi i turn / period), for each turn.
template <class F, int period, bool imaginary>
inline constexpr auto root_parts = [] {
    std::array<F, period> parts{};
    for (int turn = 0; turn < period; ++turn) {
        const int quarters = (8 * turn + period) / (2 * period);
        const long double x = (4 * turn - quarters * period) * std::numbers::pi_v<long double> / (2 * period);
        const int phase = quarters + (imaginary ? 1 : 0);
        long double sum = 0;
        for (int power = 24 + phase % 2; power >= 0; power -= 2) sum = sum * x * x + taylor(power);
        parts[turn] = static_cast<F>(sum * (phase % 2 == 1 ? x : 1) * ((phase + 1) % 4 < 2 ? 1 : -1));
    }
    return parts;
}();

template <class F, int period> constexpr auto constant_root(auto turn) {
    return complex(table<root_parts<F, period, false>>[turn], table<root_parts<F, period, true>>[turn]);
}

// A division in two instructions, of u32s whose product is below 2^31.
constexpr auto reciprocal_of(auto divisor) { return 0x7FFF'FFFF_c / std::move(divisor) + 1_c; }
constexpr auto quotient(auto x, auto reciprocal) { return mul_hi(2_c * x, std::move(reciprocal)); }

template <class F, int power, int last> constexpr auto series(auto square) {
    if constexpr (power + 2 > last) {
        return lit<static_cast<F>(taylor(power))>;
    } else {
        return fma(series<F, power + 2, last>(square), square, lit<static_cast<F>(taylor(power))>);
    }
}

// Added to an f32 below 2^22, it leaves the nearest whole number in the low bits, which is quicker than a conversion.
inline constexpr auto rounder = 12582912.0_c;

// exp(-2 pi i (quarters + rest / period) / 4), to about an ulp. `rest` is at most half the period.
template <class F>
inline constexpr auto root_near = fn<"root_near">([](auto quarters, auto rest, auto period) {
    constexpr int degree = sizeof(F) == 4 ? 10 : 17;
    constexpr auto right_angle = lit<std::numbers::pi_v<F> / 2>;
    Let<"share", F> share;
    Let<"x", F> x;
    Let<"square", F> square;
    // One step of Newton's method, since every angle would inherit this quotient's error.
    auto step = fma(fma(-(share * right_angle), period, right_angle), share, share * right_angle);
    auto sine = fma(series<F, 3, degree>(square), square * x, x);
    auto cosine = series<F, 0, degree>(square);
    auto is_turned = (quarters & 1_c) != 0_c;
    auto with_sign = [](auto size, auto bit_one) {
        auto sign = cast<Bits<F>>(bit_one << 30_c & 0x8000'0000_c) << lit<8 * sizeof(F) - 32>;
        return bit_cast<F>(bit_cast<Bits<F>>(size) ^ sign);
    };
    return block(
        share = select(lit<sizeof(F) == 4>, fast::recip(period), 1_c / period),
        x = rest * step,
        square = x * x,
        complex(with_sign(select(is_turned, sine, cosine), quarters + 1_c),
            with_sign(select(is_turned, cosine, sine), ~quarters)));
});

// exp(-2 pi i turn / period), for u32s with turn <= period <= 2^31. The angle is brought within an eighth of a circle
// in integers, so that a long transform loses nothing there.
template <class F>
inline constexpr auto root_of_unity = fn<"root_of_unity">([](auto turn, auto period) {
    auto quarters = bit_cast<u32>(fma(cast<f32>(turn), 4_c * fast::recip(cast<f32>(period)), rounder)) & 7_c;
    return root_near<F>(quarters, cast<F>(bit_cast<i32>(4_c * turn - quarters * period)), cast<F>(period));
});

// The same in fewer instructions, for whole f32s below 2^20.
template <class F>
inline constexpr auto short_root = fn<"short_root">([](auto turn, auto period) {
    auto quarters = fma(4_c * turn, fast::recip(period), rounder);
    return root_near<F>(bit_cast<u32>(quarters), cast<F>(fma(rounder - quarters, period, 4_c * turn)), cast<F>(period));
});

inline constexpr auto times_minus_i = fn<"times_minus_i">([](auto z) { return complex(z.im, -z.re); });

}  // namespace cubex::detail::blocks::fourier
