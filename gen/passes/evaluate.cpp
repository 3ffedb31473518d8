#include "passes/evaluate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/numbers.hpp"

namespace cubex::detail::gen {
namespace {

std::optional<Wide> evaluate_integer(Op op, const Values& args) {
    const int bits = args[0]->type.bits();
    const u64 pattern = args[0]->number;
    const Wide a = args[0]->integer();
    const Wide b = args.size() > 1 ? args[1]->integer() : 0;
    const int count = static_cast<int>(b & (bits - 1));
    const bool inexact = b != 0 && a % b != 0;
    switch (op) {
        case Op::cast: return a;
        case Op::add: return a + b;
        case Op::sub: return a - b;
        case Op::mul: return pattern * args[1]->number;
        case Op::div:
        case Op::native_div: return b == 0 ? a : a / b;
        case Op::rem:
        case Op::native_rem: return b == 0 ? 0 : a % b;
        case Op::mod_floor: return !inexact ? 0 : a % b + ((a < 0) != (b < 0) ? b : 0);
        case Op::div_ceil: return b == 0 ? a : a / b + (inexact && (a < 0) == (b < 0) ? 1 : 0);
        case Op::is_multiple_of: return b == 0 ? a == 0 : !inexact;
        case Op::neg: return -a;
        case Op::abs: return a < 0 ? -a : a;
        case Op::bit_and: return a & b;
        case Op::bit_or: return a | b;
        case Op::bit_xor: return a ^ b;
        case Op::bit_not: return ~a;
        case Op::logical_not: return a ^ 1;
        case Op::shl:
        case Op::native_shl: return pattern << count;
        case Op::shr:
        case Op::native_shr: return a >> count;
        case Op::eq: return a == b;
        case Op::ne: return a != b;
        case Op::lt: return a < b;
        case Op::le: return a <= b;
        case Op::min: return std::min(a, b);
        case Op::max: return std::max(a, b);
        case Op::clamp: return std::min(std::max(a, b), args[2]->integer());
        case Op::count_ones: return std::popcount(pattern);
        case Op::leading_zeros: return std::countl_zero(pattern) - (64 - bits);
        case Op::trailing_zeros: return std::min(std::countr_zero(pattern), bits);
        default: return {};
    }
}

}  // namespace

std::optional<u64> evaluate(Op op, Elem result, const Values& args) {
    const Elem elem = args[0]->type.elem;
    if (op == Op::bit_cast || op == Op::rounded) return args[0]->number;
    if (elem >= Elem::f16) {
        const double value = decode_float(args[0]->number, elem);
        if (op == Op::neg) return args[0]->number ^ 1ULL << (bits_of(elem) - 1);
        if (op == Op::cast && result >= Elem::f16 && !std::isnan(value)) return encode_float(value, result);
        return {};
    }
    if (result >= Elem::f16) {
        const Wide value = args[0]->integer();
        if (op != Op::cast || static_cast<Wide>(static_cast<double>(value)) != value) return {};
        return encode_float(static_cast<double>(value), result);
    }
    if (op == Op::cast && result == Elem::boolean) return args[0]->number != 0 ? 1 : 0;
    const std::optional<Wide> value = evaluate_integer(op, args);
    return value ? std::optional(static_cast<u64>(*value)) : std::nullopt;
}

}  // namespace cubex::detail::gen
