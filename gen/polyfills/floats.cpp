// The float operations that need no approximation.
#include <numbers>

#include <limits>
#include "polyfills/define.hpp"

namespace cubex::detail::gen::polyfills {
namespace {

template <class F, class Bits> void define_for(Definitions& all) {
    define<Op::sign, F>(all, on_all, fn([](auto x) { return select(x > 0_c, 1_c, select(x < 0_c, -1_c, x)); }));
    define<Op::clamp, F, F, F>(all, on_all, fn([](auto x, auto low, auto high) {
                                   return select(is_nan(x), x, min(max(x, low), high));
                               }));
    define<Op::recip, F>(all, on_all, fn([](auto x) { return 1_c / x; }));
    define<Op::to_degrees, F>(all, on_all, fn([](auto x) { return x * lit<180 / std::numbers::pi_v<long double>>; }));
    define<Op::to_radians, F>(all, on_all, fn([](auto x) { return x * lit<std::numbers::pi_v<long double> / 180>; }));
    define<Op::mod_floor, F, F>(all, on_all, fn([](auto a, auto b) {
                                    auto rest = a % b;
                                    return select(rest == 0_c,
                                                  copysign(0_c, b),
                                                  select((rest < 0_c) != (b < 0_c), rest + b, rest));
                                }));
    define<Op::copysign, F, F>(all, on_vulkan, fn([](auto size, auto sign) {
                                   auto rest = limits<Bits>::max >> 1_c;
                                   return bit_cast<F>((bit_cast<Bits>(size) & rest) | (bit_cast<Bits>(sign) & ~rest));
                               }));
    // Vulkan bounds a division only where the divisor and its reciprocal are normal, and AMD's does take the
    // reciprocal.
    define<Op::div, F, F>(all, on_vulkan, fn([](auto x, auto y) {
                              constexpr F least = std::numeric_limits<F>::min();
                              auto scale = select(abs(y) > lit<1 / least>,
                                                  0.25_c,
                                                  select(abs(y) < lit<least>, 0x1p60_c, cast<F>(1_c)));
                              return fast::div(x * scale, y * scale);
                          }));
    define<Op::fast_recip, F>(all, on_vulkan, fn([](auto x) { return fast::div(1_c, x); }));
    // C's fmin and fmax give NaN for a NaN that signals.
    define<Op::min, F, F>(all, on_host, fn([](auto a, auto b) { return select((a < b) | is_nan(b), a, b); }));
    define<Op::max, F, F>(all, on_host, fn([](auto a, auto b) { return select((a > b) | is_nan(b), a, b); }));
    define<Op::rsqrt, F>(all, on_host | on_cpu, fn([](auto x) { return 1_c / sqrt(x); }));
    define<Op::fast_rsqrt, F>(all, on_cpu, fn([](auto x) { return rsqrt(x); }));
    define<Op::rhypot, F, F>(all, on_host, fn([](auto x, auto y) { return 1_c / hypot(x, y); }));
}

}  // namespace

void define_floats(Definitions& all) {
    define_for<f32, u32>(all);
    define_for<f64, u64>(all);
    // Where a plane of f64 is wider than the CPU's vectors, lavapipe (Mesa 26.2) gets these two wrong, but not floor.
    define<Op::trunc, f64>(all, on_vulkan, fn([](auto x) { return copysign(floor(abs(x)), x); }));
    define<Op::round, f64>(all, on_vulkan, fn([](auto x) {
                               auto size = abs(x);
                               return copysign(select(size < 0x1p52_c, precise((size + 0x1p52_c) - 0x1p52_c), size), x);
                           }));
    // Drivers' own tanh gives NaN for a large argument.
    define<Op::fast_tanh, f32>(all, on_vulkan, fn([](auto x) {
                                   return 1_c -
                                          fast::div(2_c, fast::exp2(min(x, 20_c) * lit<2 * std::numbers::log2e>) + 1_c);
                               }));
}

}  // namespace cubex::detail::gen::polyfills
