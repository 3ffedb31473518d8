// The interval of an instruction, from those of its operands.
#include <algorithm>
#include <bit>

#include "passes/analyse/ranges.hpp"

namespace cubex::detail::gen {
namespace {

Interval whole_type(Elem elem, int zeros = 0) {
    const Wide top = mask_of(elem);
    return is_signed(elem) ? Interval{-top / 2 - 1, top / 2, zeros} : Interval{0, top, zeros};
}

Interval product(Interval a, Interval b, Elem elem) {
    const int zeros = std::min(a.zeros + b.zeros, 64);
    constexpr Wide huge = Wide{1} << 63;
    if (a.high > huge || b.high > huge) return whole_type(elem, zeros);
    const auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    return {low, high, zeros};
}

}  // namespace

Interval Ranges::of(Value value, int depth) const {
    if (value->is_constant()) return {value->integer(), value->integer(), std::countr_zero(value->number)};
    const Interval stored = facts_[value->id].interval;
    if (depth == 0) return stored;
    // Its operands may have been narrowed since it was defined.
    const Interval now = derive(*value, depth - 1);
    const Interval both{std::max(stored.low, now.low),
                        std::min(stored.high, now.high),
                        std::max(stored.zeros, now.zeros)};
    return both.low <= both.high ? both : stored;
}

u32 Ranges::alignment_of(const Inst& place) const {
    const Step step = Step::of(place);
    return 1U << std::min({std::countr_zero(step.stride) + of(place.args[1]).zeros, std::countr_zero(step.offset), 4});
}

Interval Ranges::derive(const Inst& inst, int depth) const {
    const Elem elem = inst.type.elem;
    if (!is_int(elem) || inst.type.lanes != 1 || inst.args.empty())
        return elem == Elem::none ? Interval{} : whole_type(elem);
    const Interval any = whole_type(elem);
    if (info(inst.op).rule == Rule::bit_count && inst.op != Op::highest_bit) return {0, inst.args[0]->type.bits()};
    const std::size_t first = inst.op == Op::select ? 1 : 0;
    const bool opaque = info(inst.op).effect != Effect::pure && !is_loop(inst.op);
    if (opaque || !is_int(inst.args[first]->type.elem) || inst.args[first]->type.lanes != 1) return any;

    const Interval a = of(inst.args[first], depth);
    const Interval b = inst.args.size() > first + 1 ? of(inst.args[first + 1], depth) : Interval{};
    const int zeros = std::min(a.zeros, b.zeros);
    const bool positive = a.low >= 0 && b.low >= 0;
    const bool shifts = b.low >= 0 && b.high < inst.type.bits();
    // What leaves the type wraps around, which keeps only its low bits.
    const auto wrapped = [&](Interval exact) {
        return exact.low < any.low || exact.high > any.high ? whole_type(elem, exact.zeros) : exact;
    };

    switch (inst.op) {
        case Op::cast:
        case Op::bit_cast:
        case Op::assume_uniform: return wrapped(a);
        case Op::for_:
        case Op::unroll: return {0, std::max<Wide>(a.high - 1, 0)};
        case Op::add: return wrapped({a.low + b.low, a.high + b.high, zeros});
        case Op::sub: {
            const bool ordered = depth > 0 && is_below(inst.args[1], inst.args[0], false, 1);
            return wrapped({ordered ? std::max<Wide>(a.low - b.high, 0) : a.low - b.high, a.high - b.low, zeros});
        }
        case Op::neg: return wrapped({-a.high, -a.low, a.zeros});
        case Op::mul: return wrapped(product(a, b, elem));
        case Op::div:
        case Op::native_div:
            return positive ? Interval{a.low / std::max<Wide>(b.high, 1), a.high / std::max<Wide>(b.low, 1)} : any;
        case Op::div_ceil:
            return positive && b.low > 0 ? Interval{(a.low + b.high - 1) / b.high, (a.high + b.low - 1) / b.low} : any;
        case Op::rem:
        case Op::native_rem: return positive ? Interval{0, std::min(a.high, std::max<Wide>(b.high - 1, 0))} : any;
        case Op::mod_floor: return b.low > 0 ? Interval{0, b.high - 1} : any;
        case Op::bit_and: {
            if (b.low >= 0 && b.high < Wide{1} << a.zeros) return {0, 0, 64};
            const Wide high = std::min(a.low >= 0 ? a.high : any.high, b.low >= 0 ? b.high : any.high);
            return {a.low >= 0 || b.low >= 0 ? 0 : any.low, high, std::max(a.zeros, b.zeros)};
        }
        case Op::bit_or:
        case Op::bit_xor:
            return positive ? Interval{0, (Wide{1} << std::bit_width(static_cast<u64>(a.high | b.high))) - 1, zeros}
                            : any;
        case Op::shl:
        case Op::native_shl:
            return shifts ? wrapped(product(a, {Wide{1} << b.low, Wide{1} << b.high, static_cast<int>(b.low)}, elem))
                          : any;
        case Op::shr:
        case Op::native_shr:
            if (!shifts) return a.low >= 0 ? Interval{0, a.high} : any;
            return {a.low >> (a.low < 0 ? b.low : b.high),
                    a.high >> (a.high < 0 ? b.high : b.low),
                    a.zeros >= inst.type.bits() ? 64 : std::max(a.zeros - static_cast<int>(b.high), 0)};
        case Op::min: return {std::min(a.low, b.low), std::min(a.high, b.high), zeros};
        case Op::max: return {std::max(a.low, b.low), std::max(a.high, b.high), zeros};
        case Op::clamp: {
            const Interval top = of(inst.args[2], depth);
            return {std::min(b.low, top.low), top.high};
        }
        case Op::select: return {std::min(a.low, b.low), std::max(a.high, b.high), zeros};
        default: return any;
    }
}

}  // namespace cubex::detail::gen
