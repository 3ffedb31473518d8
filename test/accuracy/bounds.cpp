#include <algorithm>
#include <numbers>

#include "accuracy.hpp"

namespace accuracy {
namespace {

const Type& single() { return types[2]; }

std::optional<Real> fast_bound_in_f32(Function function, Point point, Real exact) {
    const auto [x, y] = point;
    const Real ulp = single().ulp(exact);
    const auto where = [](bool in_domain, Real bound) { return in_domain ? std::optional(bound) : std::nullopt; };
    switch (function) {
        case Function::fast_div: return where(std::abs(y) <= 0x1p126L, 3 * ulp);
        case Function::fast_recip:
        case Function::fast_rsqrt: return 3 * ulp;
        case Function::fast_sqrt: return 7 * ulp;
        case Function::fast_exp:
        case Function::fast_exp2: return (4 + 2 * std::abs(x)) * ulp;
        case Function::fast_log:
        case Function::fast_log2: return std::max(4 * ulp, 0x1p-21L);
        case Function::fast_pow:
            return where(x > 0 && std::abs(y) <= 1024, (3 + 6 * std::abs(y) + 9 * std::abs(std::log2(exact))) * ulp);
        case Function::fast_sin:
        case Function::fast_cos: return where(std::abs(x) <= std::numbers::pi_v<Real>, 0x1p-11L);
        case Function::fast_tanh: return where(std::abs(x) <= 40, 0x1p-10L);
        default: return std::nullopt;
    }
}

}  // namespace

Real bound_in_ulp(Function function, const Type& type) {
    switch (function) {
        case Function::rem:
        case Function::copysign:
        case Function::round:
        case Function::floor:
        case Function::ceil:
        case Function::trunc: return 0;
        case Function::add:
        case Function::sub:
        case Function::mul: return 0.5L;
        default: break;
    }
    if (type.is_narrow()) return 1;
    if (type.digits > single().digits || function == Function::pow || function == Function::powi) return 8;
    return function == Function::div || function == Function::recip || function == Function::sqrt ? 3 : 4;
}

std::optional<Real> fast_bound(Function function, const Type& type, Point point, Real exact) {
    const auto normal = [&](Real value) {
        return std::abs(value) >= type.min_positive() && std::abs(value) <= type.max();
    };
    const bool binary = function == Function::fast_div || function == Function::fast_pow;
    if (!normal(point.x) || (binary && !normal(point.y)) || !normal(exact / 2) || !normal(exact * 2))
        return std::nullopt;

    const Real own = bound_in_ulp(function, type) * type.ulp(exact);
    if (type.digits > single().digits) return own;
    const std::optional<Real> bound = fast_bound_in_f32(function, point, exact);
    return bound && type.is_narrow() ? *bound + own : bound;
}

}  // namespace accuracy
