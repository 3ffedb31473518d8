// The float operations that need no approximation.
#include <numbers>

#include "polyfills/define.hpp"

namespace cubex::detail::gen::polyfills {
namespace {

template <class F> void define_for_float(Definitions& all) {
    define<Op::sign, F>(all, always, fn([](auto x) { return select(x > 0_c, 1_c, select(x < 0_c, -1_c, x)); }));
    define<Op::clamp, F, F, F>(all, always, fn([](auto x, auto low, auto high) {
                                   return select(is_nan(x), x, min(max(x, low), high));
                               }));
    define<Op::recip, F>(all, always, fn([](auto x) { return 1_c / x; }));
    define<Op::to_degrees, F>(all, always, fn([](auto x) { return x * lit<180 / std::numbers::pi_v<long double>>; }));
    define<Op::to_radians, F>(all, always, fn([](auto x) { return x * lit<std::numbers::pi_v<long double> / 180>; }));
    define<Op::mod_floor, F, F>(all, always, fn([](auto a, auto b) {
                                    auto rest = a % b;
                                    return select(rest == 0_c,
                                                  copysign(0_c, b),
                                                  select((rest < 0_c) != (b < 0_c), rest + b, rest));
                                }));
    // C's fmin and fmax give NaN for a NaN that signals.
    define<Op::min, F, F>(all, as_in_c, fn([](auto a, auto b) { return select((a < b) | is_nan(b), a, b); }));
    define<Op::max, F, F>(all, as_in_c, fn([](auto a, auto b) { return select((a > b) | is_nan(b), a, b); }));
    define<Op::rsqrt, F>(all, needs_rsqrt, fn([](auto x) { return 1_c / sqrt(x); }));
    define<Op::fast_rsqrt, F>(all, needs_fast_math, fn([](auto x) { return rsqrt(x); }));
    define<Op::rhypot, F, F>(all, as_in_c, fn([](auto x, auto y) { return 1_c / hypot(x, y); }));
}

}  // namespace

void define_floats(Definitions& all) {
    define_for_float<f32>(all);
    define_for_float<f64>(all);
}

}  // namespace cubex::detail::gen::polyfills
