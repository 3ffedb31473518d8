#include "passes/optimise/evaluate.hpp"

#include <cmath>

#include <cubex/ir/integers.hpp>
#include "ir/numbers.hpp"

namespace cubex::detail::gen {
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
    if (op == Op::cast) return static_cast<u64>(args[0]->integer());
    const auto bits = [&](std::size_t i) { return i < args.size() ? args[i]->number : 0; };
    const std::optional<Wide> value = integers::exact(op, elem, bits(0), bits(1), bits(2));
    return value ? std::optional(static_cast<u64>(*value)) : std::nullopt;
}

}  // namespace cubex::detail::gen
