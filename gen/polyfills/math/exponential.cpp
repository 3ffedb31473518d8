// exp, exp2, expm1 and the hyperbolic functions.
#include "polyfills/math/exponential.hpp"

namespace cubex::detail::gen::polyfills::math {
namespace {

// sinh x = x + x³ P(x²) on [0, 1], to 2^-25.3 in f32 and 2^-61.7 in f64.
constexpr Fit sinh_fit{std::array{0.16666716F, 0.008330275F, 0.00020372732F},
                       std::array{0.16666666666666669,
                                  0.008333333333332912,
                                  0.0001984126984159341,
                                  2.7557319106756084e-06,
                                  2.5052130999018256e-08,
                                  1.6056659116833748e-10,
                                  7.776603057430363e-13}};

// tanh x = x + x³ P(x²) on [0, 0.625], to 2^-27.7 in f32 and 2^-56.4 in f64.
constexpr Fit tanh_fit{std::array{-0.3333328F, 0.13331413F, -0.0537376F, 0.020632874F, -0.0056986297F},
                       std::array{-0.33333333333332854,
                                  0.1333333333326199,
                                  -0.053968253931233924,
                                  0.021869487575496983,
                                  -0.008863220996290907,
                                  0.003591989131007611,
                                  -0.0014549586894282342,
                                  0.0005863160003684033,
                                  -0.0002285632419632627,
                                  7.714337632830008e-05,
                                  -1.6072130064179876e-05}};

// Unlike `max`, it keeps a NaN.
template <class X, class Least> constexpr auto at_least(X x, Least least) { return select(x < least, least, x); }

// Only k needs a limit above: what it leaves in r is positive, so the result overflows as it should.
template <class X> constexpr auto capped(X shifted) { return min(shifted, lit<shift<X> + last_k<X>>); }

// 2^power e^x, for an x that is not far below the range.
template <int power>
constexpr auto exp_times_two_to = fn([](auto x) {
    return let(capped(shifted_k(x)), [=](auto shifted) {
        const auto fraction = exp_near_0(exp_remainder(x, shifted));
        if constexpr (power == 0) {
            return scaled(fraction, shifted);
        } else {
            return scaled(fraction, shifted + lit<power>);
        }
    });
});

constexpr auto exponential =
    fn([](auto x) { return exp_times_two_to<0>(at_least(x, lit<-last_k<decltype(x)> * std::numbers::ln2>)); });

constexpr auto binary_exponential = fn([](auto any) {
    using X = decltype(any);
    return let(at_least(any, lit<-last_k<X>>), [](auto x) {
        return let(capped(x + lit<shift<X>>), [=](auto shifted) {
            return scaled(exp_near_0((x - (shifted - lit<shift<X>>)) * lit<std::numbers::ln2>), shifted);
        });
    });
});

// 2^k (e^r - 1) + (2^k - 1), worked at half its size because 2^k may overflow where the result does not.
constexpr auto exponential_minus_1 = fn([](auto any) {
    using X = decltype(any);
    return let(
        at_least(any, -64_c),
        [](auto x) { return min(shifted_k(x), lit<shift<X> + FormatOf<X>::bias + 1>); },
        [](auto, auto shifted) { return power_of_two(shifted - 1_c); },
        [=](auto x, auto shifted, auto half) {
            const auto result = 2_c * fma(half, expm1_near_0(exp_remainder(x, shifted)), half - 0.5_c);
            return select(abs(any) < 0x1p-60_c, any, result);
        });
});

constexpr auto hyperbolic_sine = fn([](auto x) {
    return let(exp_times_two_to<-1>(abs(x)), [=](auto half) {
        return flipped(select(abs(x) < 1_c, odd_series<sinh_fit>(abs(x)), half - 0.25_c / half), bits(x));
    });
});

constexpr auto hyperbolic_cosine =
    fn([](auto x) { return let(exp_times_two_to<-1>(abs(x)), [](auto half) { return half + 0.25_c / half; }); });

// 1 - 2 / (e^2x + 1), which has rounded to 1 well before x is 20. A NaN takes the series.
constexpr auto hyperbolic_tangent = fn([](auto x) {
    return let(
        2_c * min(abs(x), 20_c),
        [](auto twice) { return shifted_k(twice); },
        [=](auto twice, auto shifted) {
            const auto sum = fma(exp_near_0(exp_remainder(twice, shifted)), power_of_two(shifted), 1_c);
            const auto far = fma(1_c / sum, -2_c, 1_c);
            return flipped(select(abs(x) >= 0.625_c, far, odd_series<tanh_fit>(abs(x))), bits(x));
        });
});

}  // namespace

void define_exponentials(Definitions& all) {
    define_unary<Op::exp>(all, exponential);
    define_unary<Op::exp2>(all, binary_exponential);
    define_unary<Op::expm1>(all, exponential_minus_1);
    define_unary<Op::sinh>(all, hyperbolic_sine);
    define_unary<Op::cosh>(all, hyperbolic_cosine);
    define_unary<Op::tanh>(all, hyperbolic_tangent);
}

}  // namespace cubex::detail::gen::polyfills::math
