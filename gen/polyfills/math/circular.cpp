// sin, cos and tan. Each starts from |x| = k π/2 + r, where k is whole and |r| <= π/4.
#include "polyfills/math/common.hpp"

namespace cubex::detail::gen::polyfills::math {
namespace {

// sin r = r + r³ P(r²) on [0, 0.787], to 2^-27.8 in f32 and 2^-57.8 in f64.
constexpr Fit sin_fit{std::array{-0.16666654F, 0.008332105F, -0.00019507653F},
                      std::array{-0.1666666666666663,
                                 0.008333333333321856,
                                 -0.0001984126982937812,
                                 2.7557313546961206e-06,
                                 -2.505073590329057e-08,
                                 1.5895529823108332e-10}};

// cos r = 1 + r² P(r²) on [0, 0.787], to 2^-32.9 in f32 and 2^-63.8 in f64.
constexpr Fit cos_fit{std::array{-0.5F, 0.041666646F, -0.0013887308F, 2.4432109e-05F},
                      std::array{-0.5,
                                 0.04166666666666659,
                                 -0.0013888888888872186,
                                 2.4801587288295705e-05,
                                 -2.7557314015390746e-07,
                                 2.087567815598525e-09,
                                 -1.1357342742916121e-11}};

// tan r = r + r³ P(r²) on [0, 0.787], to 2^-25.7 in f32 and 2^-56.0 in f64.
constexpr Fit tan_fit{std::array{0.33333153F, 0.1333892F, 0.05340074F, 0.02446918F, 0.0030553953F, 0.009424569F},
                      std::array{0.33333333333332743,
                                 0.1333333333341944,
                                 0.05396825392436082,
                                 0.021869489664347968,
                                 0.008863218384363545,
                                 0.0035922961156226885,
                                 0.0014547152119242484,
                                 0.000595244700101121,
                                 0.00022184880664729916,
                                 0.00013762058433356146,
                                 -2.7931764684570338e-05,
                                 9.087493676497818e-05,
                                 -4.564572980851174e-05,
                                 2.10485363372509e-05}};

// π/2 as a sum, to 2^-68 in f32 and 2^-159 in f64. The first three terms leave room for a k of `k_digits`.
constexpr Fit half_pi_terms{std::array{0x1.922p0, -0x1.2aep-18, -0x1.deap-31, 0x1.184698p-44},
                            std::array{0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69, 0x1.b839a252049c1p-104}};
template <class T> constexpr int k_digits = Format<T>::single ? 12 : 20;

// The binary digits of 2/π, after 64 zeros, and those of π/4.
constexpr std::array<u64, 20> two_over_pi{0,
                                          0xa2f9836e4e441529,
                                          0xfc2757d1f534ddc0,
                                          0xdb6295993c439041,
                                          0xfe5163abdebbc561,
                                          0xb7246e3a424dd2e0,
                                          0x06492eea09d1921c,
                                          0xfe1deb1cb129a73e,
                                          0xe88235f52ebb4484,
                                          0xe99c7026b45f7e41,
                                          0x3991d639835339f4,
                                          0x9c845f8bbdf9283b,
                                          0x1ff897ffde05980f,
                                          0xef2f118b5a0a6d1f,
                                          0x6d367ecf27cb09b7,
                                          0x4f463f669e5fea2d,
                                          0x7527bac7ebe5f17b,
                                          0x3d0739f78a5292ea,
                                          0x6bfb5fb11f8d5d08,
                                          0x56033046fc7b6bab};
constexpr u64 quarter_pi = 0xc90fdaa22168c234;

// As many words of 2/π as the type's largest number needs, after one of zeros.
template <class T> constexpr auto two_over_pi_words() {
    if constexpr (Format<T>::single) {
        std::array<u32, 8> words{};
        for (std::size_t i = 1; i < words.size(); ++i) {
            words[i] = static_cast<u32>(two_over_pi[(i + 1) / 2] >> (i % 2 * 32));
        }
        return words;
    } else {
        return two_over_pi;
    }
}

// The upper word of a pair that is shifted left by less than a word.
constexpr auto funnel = fn([](auto upper, auto lower, auto count) {
    constexpr int width = 8 * sizeof(element_t<decltype(upper)>);
    return upper << count | lower >> 1_c >> (lit<width - 1> - count);
});

template <class T, std::size_t i> constexpr auto half_pi_term = lit<coefficients<T, half_pi_terms>()[i]>;

// Cody and Waite's reduction. The first two subtractions are exact, and the error of the third is recovered.
constexpr auto reduce_moderate = fn([](auto a, auto quadrant, auto r) {
    using T = element_t<decltype(a)>;
    constexpr double shift = 1.5 * two_to(Format<T>::mantissa);
    return let(
        fma(a, lit<2 * std::numbers::inv_pi>, lit<shift>),
        [](auto shifted) { return lit<shift> - shifted; },
        [=](auto, auto minus_k) { return fma(minus_k, half_pi_term<T, 1>, fma(minus_k, half_pi_term<T, 0>, a)); },
        [=](auto shifted, auto minus_k, auto exact) {
            const auto high = fma(minus_k, half_pi_term<T, 2>, exact);
            const auto low = fma(minus_k, half_pi_term<T, 3>, fma(minus_k, half_pi_term<T, 2>, exact - high));
            return block(quadrant = cast<u32>(bits(shifted)), r = high + low);
        });
});

// π/2 times a signed fraction of two words. No float is so near a multiple of π/2 that the upper word is empty.
template <class T>
constexpr auto to_angle = fn([](auto upper, auto lower) {
    using F = Format<T>;
    using Bits = typename F::Bits;
    const auto negative = bit_cast<Bits>(bit_cast<typename F::Signed>(upper) >> lit<F::width - 1>);
    return let(leading_zeros(upper ^ negative), [=](auto zeros) {
        const auto digits =
            mul_hi(funnel(upper ^ negative, lower ^ negative, zeros), lit<(quarter_pi >> (64 - F::width))>);
        const auto scale = bit_cast<T>(cast<Bits>(lit<F::bias + 1 - F::width> - zeros) << lit<F::mantissa>);
        return flipped(cast<T>(digits) * scale, upper);
    });
});

// Payne and Hanek's reduction: the significand times three words of 2/π, in integers. The digits before those words
// would add only whole turns. The product has two bits before its point, which are the quadrant.
constexpr auto reduce_large = fn([](auto a, auto quadrant, auto r) {
    using T = element_t<decltype(a)>;
    using F = Format<T>;
    using Bits = typename F::Bits;
    const auto start = cast<u32>(bits(a) >> lit<F::mantissa>) - lit<F::bias + F::mantissa + 2 - F::width>;
    const auto word = fn([=](auto offset) {
        const auto words = table<two_over_pi_words<T>()>;
        const auto index = start / lit<F::width> + offset;
        return funnel(words.unchecked(index), words.unchecked(index + 1_c), start % lit<F::width>);
    });
    const auto significand = (bits(a) & lit<F::exponent_one - 1>) | lit<F::exponent_one>;
    return let(significand, word(0_c), word(1_c), word(2_c), [=](auto m, auto first, auto second, auto third) {
        const auto lower = m * second + mul_hi(m, third);
        return let(m * first + mul_hi(m, second) + cast<Bits>(lower < m * second), [=](auto upper) {
            return block(quadrant = cast<u32>((upper + lit<F::sign / 4>) >> lit<F::width - 2>),
                         r = to_angle<T>(upper << 2_c | lower >> lit<F::width - 2>, lower << 2_c));
        });
    });
});

// `finish(k, r)`, with only the low two bits of k. An infinity takes the moderate way, which makes it NaN.
constexpr auto reduced = fn([](auto a, auto finish) {
    using T = element_t<decltype(a)>;
    const auto limit = lit<1.5 * two_to(k_digits<T>)>;
    return let(var<u32>(0_c), var<T>(0_c), [=](auto quadrant, auto r) {
        return block(reduce_moderate(a, ref(quadrant), ref(r)),
                     if_((a > limit) & (a < limits<T>::infinity), reduce_large(a, ref(quadrant), ref(r))),
                     finish(quadrant, r));
    });
});

constexpr auto sine_in_quadrant = fn([](auto quadrant, auto r) {
    const auto even = (quadrant & 1_c) == 0_c;
    return let(select(even, odd_series<sin_fit>(r), fma(polynomial<cos_fit>(r * r), r * r, 1_c)),
               [=](auto size) { return select((quadrant & 2_c) == 0_c, size, -size); });
});

constexpr auto cosine_in_quadrant = fn([](auto quadrant, auto r) { return sine_in_quadrant(quadrant + 1_c, r); });

constexpr auto tangent_in_quadrant = fn([](auto quadrant, auto r) {
    return let(odd_series<tan_fit>(r), [=](auto t) {
        return select((quadrant & 1_c) == 0_c, t, quotient(cast<element_t<decltype(r)>>(-1_c), t));
    });
});

template <const auto& finish>
constexpr auto odd_function =
    fn([](auto x) { return let(reduced(abs(x), finish), [=](auto result) { return flipped(result, bits(x)); }); });

}  // namespace

void define_circular(Definitions& all) {
    define_unary<Op::sin>(all, odd_function<sine_in_quadrant>);
    define_unary<Op::cos>(all, fn([](auto x) { return reduced(abs(x), cosine_in_quadrant); }));
    define_unary<Op::tan>(all, odd_function<tangent_in_quadrant>);
}

}  // namespace cubex::detail::gen::polyfills::math
