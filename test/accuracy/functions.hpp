// The functions under test, for both the kernels and the host.
#pragma once
#include <cstdint>

namespace accuracy {

// A row is: name, the kernel's expression, and the exact value in the host's long double.
// clang-format off
#define ACCURACY_FUNCTIONS(X) \
    X(add, x + y, x + y) \
    X(sub, x - y, x - y) \
    X(mul, x * y, x * y) \
    X(div, x / y, x / y) \
    X(rem, x % y, std::fmod(x, y)) \
    X(copysign, copysign(x, y), std::copysign(x, y)) \
    X(round, round(x), std::nearbyint(x)) \
    X(floor, floor(x), std::floor(x)) \
    X(ceil, ceil(x), std::ceil(x)) \
    X(trunc, trunc(x), std::trunc(x)) \
    X(recip, recip(x), 1 / x) \
    X(sqrt, sqrt(x), std::sqrt(x)) \
    X(rsqrt, rsqrt(x), 1 / std::sqrt(x)) \
    X(hypot, hypot(x, y), std::hypot(x, y)) \
    X(rhypot, rhypot(x, y), 1 / std::hypot(x, y)) \
    X(to_degrees, to_degrees(x), x * 180 / std::numbers::pi_v<long double>) \
    X(to_radians, to_radians(x), x / 180 * std::numbers::pi_v<long double>) \
    X(exp, exp(x), std::exp(x)) \
    X(exp2, exp2(x), std::exp2(x)) \
    X(expm1, expm1(x), std::expm1(x)) \
    X(log, log(x), std::log(x)) \
    X(log2, log2(x), std::log2(x)) \
    X(log10, log10(x), std::log10(x)) \
    X(log1p, log1p(x), std::log1p(x)) \
    X(pow, pow(x, y), std::pow(x, y)) \
    X(powi, powi(x, n), std::pow(x, y)) \
    X(erf, erf(x), std::erf(x)) \
    X(erfc, erfc(x), std::erfc(x)) \
    X(sin, sin(x), std::sin(x)) \
    X(cos, cos(x), std::cos(x)) \
    X(tan, tan(x), std::tan(x)) \
    X(asin, asin(x), std::asin(x)) \
    X(acos, acos(x), std::acos(x)) \
    X(atan, atan(x), std::atan(x)) \
    X(atan2, atan2(x, y), std::atan2(x, y)) \
    X(sinh, sinh(x), std::sinh(x)) \
    X(cosh, cosh(x), std::cosh(x)) \
    X(tanh, tanh(x), std::tanh(x)) \
    X(asinh, asinh(x), std::asinh(x)) \
    X(acosh, acosh(x), std::acosh(x)) \
    X(atanh, atanh(x), std::atanh(x)) \
    X(fast_div, fast::div(x, y), x / y) \
    X(fast_recip, fast::recip(x), 1 / x) \
    X(fast_sqrt, fast::sqrt(x), std::sqrt(x)) \
    X(fast_rsqrt, fast::rsqrt(x), 1 / std::sqrt(x)) \
    X(fast_exp, fast::exp(x), std::exp(x)) \
    X(fast_exp2, fast::exp2(x), std::exp2(x)) \
    X(fast_log, fast::log(x), std::log(x)) \
    X(fast_log2, fast::log2(x), std::log2(x)) \
    X(fast_pow, fast::pow(x, y), std::pow(x, y)) \
    X(fast_sin, fast::sin(x), std::sin(x)) \
    X(fast_cos, fast::cos(x), std::cos(x)) \
    X(fast_tanh, fast::tanh(x), std::tanh(x))
// clang-format on

enum class Function : std::uint32_t {
#define ACCURACY_ROW(name, kernel, host) name,
    ACCURACY_FUNCTIONS(ACCURACY_ROW)
#undef ACCURACY_ROW
};

}  // namespace accuracy
