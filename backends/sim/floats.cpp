// Floats are computed in double, which rounds + - * / and sqrt of any narrower type as if once. The other functions of
// an f64 are computed in long double.
#include <bit>
#include <cmath>
#include <cubex/ir/float_bits.hpp>
#include <numbers>

#include "sim/numbers.hpp"

namespace cubex::detail::sim {
namespace {

// Given the nearest double and what it lacks, the neighbour with an odd last bit, which can be narrowed as if exact.
double rounded_to_odd(double nearest, double error) {
    if (!std::isfinite(nearest) || error == 0 || (std::bit_cast<u64>(nearest) & 1) != 0) return nearest;
    return std::nextafter(nearest, error > 0 ? HUGE_VAL : -HUGE_VAL);
}

double sum_to_odd(double x, double y) {
    const double sum = x + y;
    return rounded_to_odd(sum, std::abs(x) > std::abs(y) ? y - (sum - x) : x - (sum - y));
}

double least(double x, double y) { return std::isnan(y) || x < y ? x : y; }
double greatest(double x, double y) { return std::isnan(y) || x > y ? x : y; }

double floor_rest(double x, double y) {
    const double rest = std::fmod(x, y);
    if (rest == 0) return std::copysign(0.0, y);
    return (rest < 0) != (y < 0) ? rest + y : rest;
}

template <class Real> Real function_of(Op op, Real x, Real y) {
    switch (op) {
        case Op::fast_exp:
        case Op::exp: return std::exp(x);
        case Op::fast_exp2:
        case Op::exp2: return std::exp2(x);
        case Op::expm1: return std::expm1(x);
        case Op::fast_log:
        case Op::log: return std::log(x);
        case Op::fast_log2:
        case Op::log2: return std::log2(x);
        case Op::log10: return std::log10(x);
        case Op::log1p: return std::log1p(x);
        case Op::fast_pow:
        case Op::powi:
        case Op::pow: return std::pow(x, y);
        case Op::fast_rsqrt:
        case Op::rsqrt: return 1 / std::sqrt(x);
        case Op::erf: return std::erf(x);
        case Op::erfc: return std::erfc(x);
        case Op::fast_sin:
        case Op::sin: return std::sin(x);
        case Op::fast_cos:
        case Op::cos: return std::cos(x);
        case Op::tan: return std::tan(x);
        case Op::asin: return std::asin(x);
        case Op::acos: return std::acos(x);
        case Op::atan: return std::atan(x);
        case Op::atan2: return std::atan2(x, y);
        case Op::sinh: return std::sinh(x);
        case Op::cosh: return std::cosh(x);
        case Op::fast_tanh:
        case Op::tanh: return std::tanh(x);
        case Op::asinh: return std::asinh(x);
        case Op::acosh: return std::acosh(x);
        case Op::atanh: return std::atanh(x);
        case Op::hypot: return std::hypot(x, y);
        case Op::rhypot: return 1 / std::hypot(x, y);
        case Op::to_degrees: return x * (180 / std::numbers::pi_v<Real>);
        case Op::to_radians: return x * (std::numbers::pi_v<Real> / 180);
        default: unknown_operation(op);
    }
}

double real_result(Op op, bool widest, double x, double y, double z) {
    switch (op) {
        case Op::add: return x + y;
        case Op::sub: return x - y;
        case Op::mul: return x * y;
        case Op::fast_div:
        case Op::div: return x / y;
        case Op::fast_recip:
        case Op::recip: return 1 / x;
        case Op::fast_sqrt:
        case Op::sqrt: return std::sqrt(x);
        case Op::fma: return widest ? std::fma(x, y, z) : sum_to_odd(x * y, z);
        case Op::rem: return std::fmod(x, y);
        case Op::mod_floor: return floor_rest(x, y);
        case Op::sign: return x > 0 ? 1 : x < 0 ? -1 : x;
        case Op::min: return least(x, y);
        case Op::max: return greatest(x, y);
        case Op::clamp: return std::isnan(x) ? x : least(greatest(x, y), z);
        case Op::round: return std::nearbyint(x);
        case Op::floor: return std::floor(x);
        case Op::ceil: return std::ceil(x);
        case Op::trunc: return std::trunc(x);
        default: return widest ? static_cast<double>(function_of<long double>(op, x, y)) : function_of(op, x, y);
    }
}

u64 to_integer(double value, Elem to) {
    if (std::isnan(value)) return 0;
    const int digits = bits_of(to) - (is_signed(to) ? 1 : 0);
    const u64 most = ~u64{0} >> (64 - digits);
    const double end = std::ldexp(1.0, digits);
    if (value >= end) return most;
    if (!is_signed(to)) return value < 1 ? 0 : static_cast<u64>(value);
    return cut(value <= -end ? ~most : static_cast<u64>(static_cast<i64>(value)), to);
}

u64 from_integer(u64 bits, Elem from, Elem to) {
    const u64 all = extended(bits, from);
    const bool negative = is_signed(from) && all >> 63 != 0;
    const u64 size = negative ? 0 - all : all;
    const auto high = static_cast<double>(size >> 32 << 32);
    const auto low = static_cast<double>(static_cast<u32>(size));
    const double value = to == Elem::f64 ? high + low : sum_to_odd(high, low);
    return encode_float(negative ? -value : value, to);
}

}  // namespace

u64 float_result(Op op, Elem elem, u64 a, u64 b, u64 c) {
    const u64 sign = u64{1} << (bits_of(elem) - 1);
    const double x = decode_float(a, elem);
    const double y = op == Op::powi ? static_cast<i32>(b) : decode_float(b, elem);
    // A square is one product, and long double would round it twice.
    if (op == Op::powi && y == 2) return encode_float(x * x, elem);
    switch (op) {
        case Op::neg: return a ^ sign;
        case Op::abs: return a & ~sign;
        case Op::copysign: return (a & ~sign) | (b & sign);
        case Op::eq: return x == y;
        case Op::ne: return x != y;
        case Op::lt: return x < y;
        case Op::le: return x <= y;
        case Op::gt: return x > y;
        case Op::ge: return x >= y;
        case Op::is_nan: return std::isnan(x);
        case Op::is_inf: return std::isinf(x);
        default: return encode_float(real_result(op, elem == Elem::f64, x, y, decode_float(c, elem)), elem);
    }
}

u64 convert(u64 bits, Elem from, Elem to) {
    if (from == to) return bits;
    if (from < Elem::f16) {
        if (to == Elem::boolean) return bits != 0;
        return is_int(to) ? cut(extended(bits, from), to) : from_integer(bits, from, to);
    }
    const double value = decode_float(bits, from);
    if (to == Elem::boolean) return value != 0;
    return is_int(to) ? to_integer(value, to) : encode_float(value, to);
}

}  // namespace cubex::detail::sim
