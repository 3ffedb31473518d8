// erf and erfc.
#include "polyfills/math/exponential.hpp"

namespace cubex::detail::gen::polyfills::math {
namespace {

// On [0, 1], erf x = x P(x²) to 2^-24.5 in f32, and x + x P(x²) to 2^-55.9 in f64.
constexpr Fit erf_fit{std::array{1.12837912F, -0.37612322F, 0.112801485F, -0.026710426F, 0.004916532F, -0.0005627324F},
                      std::array{0.12837916709551256,
                                 -0.3761263890318346,
                                 0.11283791670945195,
                                 -0.026866170643599002,
                                 0.005223977611610429,
                                 -0.0008548326231126792,
                                 0.00012055303184561102,
                                 -1.49249015853439e-05,
                                 1.6449477867282987e-06,
                                 -1.622414882659016e-07,
                                 1.378699166968614e-08,
                                 -7.918642046837299e-10}};

// erf x = 1 - 2^P(x) on [1, 4], to 2^-25.8. P goes on falling after that, so x needs no limit.
constexpr std::array erf_far_fit{-0.0037783245F, -1.6123878F, -0.9438675F, -0.12811172F, 0.02139804F, -0.0016695347F};

// (1 + 2x) e^(x²) erfc x = 1 + u P(u - ½), where u = x / (x + 2). The absolute error is 2^-25.0 on [0, 10.5] in f32,
// and 2^-53.3 on [0, 27.5] in f64. The left side stays between 1 and 1.3, so an error in u hardly shows.
constexpr Fit erfc_fit{
    std::array{0.5539568F,
               -1.4789691F,
               1.6296861F,
               -0.63450545F,
               -0.46551755F,
               0.4154473F,
               0.2738608F,
               -0.21271215F,
               -0.20367183F},
    std::array{0.5539567631050576,   -1.478968832553101,   1.6296944841836638,    -0.6345684878314362,
               -0.46590305602999615, 0.41762914667793666,  0.2812413978321682,    -0.23702001434812442,
               -0.2718484706923584,  0.07845176109747513,  0.26572939999891376,   0.08719986143374807,
               -0.18663306402700802, -0.2234930878330839,  0.0031358596034339837, 0.23645342673229414,
               0.2265092217463467,   -0.05148400236855277, -0.3462753772932937,   -0.24192164051687573,
               0.24750583325376185,  0.36468694348539576,  -0.0623045899933833,   -0.18462648184707917}};

constexpr auto error_function = fn([](auto x) {
    const auto a = abs(x);
    if constexpr (FormatOf<decltype(x)>::single) {
        // The device's exp2 will do: its 3 + 2 |P| ulp of at most 0.16 are about 2 ulp of the result.
        const auto far = flipped(1_c - fast::exp2(polynomial<erf_far_fit>(a)), bits(x));
        // A device that neither fuses nor keeps subnormals would lose a tiny x P.
        return select(a >= 1_c, far, x * polynomial<erf_fit>(x * x));
    } else {
        return if_(a >= 1_c, flipped(1_c - erfc(a), bits(x)), fma(polynomial<erf_fit>(x * x), x, x));
    }
});

// erf x = 1 - 2^(x P(x)) on [2^-8, 4], to 2^-15.9, by weighted least squares. The fit also keeps erfc to 2^-11.9 up to
// 2.75, since GELU's negative tail is 1 + erf.
constexpr std::array narrow_erf_fit{-1.6278791F, -0.91902655F, -0.14685391F, 0.027905747F, -0.002502819F};

constexpr auto narrow_error_function = fn([](auto x) {
    const auto a = abs(x);
    const auto far = flipped(1_c - fast::exp2(a * polynomial<narrow_erf_fit>(a)), bits(x));
    return select(a >= 0x1p-7_c, far, x * lit<2 * std::numbers::inv_sqrtpi>);
});

// For x from 0 to where the result underflows.
constexpr auto upper_tail = fn([](auto x) {
    // An error in x² is a relative error in the result, so the square is an exact part and a small one.
    const auto high = head<FormatOf<decltype(x)>::digits / 2>(x);
    return let(shifted_k(-(x * x)), x / (x + 2_c), fma(x, 2_c, 1_c), [=](auto shifted, auto u, auto divisor) {
        const auto r = fma(high - x, high + x, exp_remainder(-(high * high), shifted));
        const auto divisor_error = fma(x, 2_c, 1_c - divisor) / divisor;
        return let(expm1_near_0(r), fma(u, polynomial<erfc_fit>(u - 0.5_c), -divisor_error), [=](auto m, auto p) {
            return scaled(quotient(1_c + (fma(m, p, p) + m), divisor), shifted);
        });
    });
});

constexpr auto complement = fn([](auto x) {
    constexpr double last = FormatOf<decltype(x)>::single ? 10.5 : 27.5;
    return let(upper_tail(min(abs(x), lit<last>)),
               [=](auto tail) { return select(is_nan(x), x, select(x < 0_c, 2_c - tail, tail)); });
});

}  // namespace

void define_error_functions(Definitions& all) {
    define_unary<Op::erf>(all, error_function);
    define<Op::narrow_erf, f32>(all, always, narrow_error_function);
    define_unary<Op::erfc>(all, complement);
}

}  // namespace cubex::detail::gen::polyfills::math
