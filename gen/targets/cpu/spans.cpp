#include "targets/cpu/spans.hpp"

#include <bit>

#include "passes/optimise/evaluate.hpp"
#include "targets/cpu/passes.hpp"

namespace cubex::detail::gen::cpu {
namespace {

constexpr int most_bits = 61;
// A value of 64 bits is followed only while it is this small.
constexpr int wide_bits = 44;

i64 below(int bits) { return (i64{1} << bits) - 1; }

}  // namespace

// Folding here tells the caller which conditions can never hold.
Value Spans::make(Op op, Value a, Value b) {
    if (a == b && is_among(op, Op::min, Op::max)) return a;
    if (a->is_constant() && b->is_constant()) {
        const Elem result = is_among(op, OpGroup::comparison) ? Elem::boolean : Elem::i64;
        return out_.constant(result, *evaluate(op, result, {a, b}));
    }
    Value& made = made_[{op, a, b}];
    return made != nullptr ? made : made = out_.apply(op, {a, b});
}

Value Spans::both(Value a, Value b) {
    if (a->is_constant() || b->is_constant()) return a->is(0) || b->is(1) ? a : b;
    const auto terms = [&](Value value) { return terms_.try_emplace(value, std::set{value}).first->second; };
    std::set<Value> all = terms(a);
    all.merge(terms(b));
    if (all == terms(a) || all == terms(b)) return all == terms(a) ? a : b;
    // Remembering only short conjunctions keeps a long one from taking quadratic memory.
    const Value joined = out_.both(a, b);
    if (all.size() <= max_terms) terms_.emplace(joined, all);
    return joined;
}

Value Spans::wide(Value value, bool as_signed) {
    const bool extends_sign = as_signed && value->type.bits() == 32;
    if (value->is_constant())
        return number(extends_sign ? static_cast<i32>(value->number) : static_cast<i64>(value->number));
    return out_.cast(extends_sign ? out_.cast(value, Elem::i32) : value, Elem::i64);
}

Span Spans::within(Span span, i64 least, i64 most) {
    if (least > -below(span.bits) - 1) span.valid = both(span.valid, make(Op::le, number(least), span.low));
    if (most < below(span.bits)) span.valid = both(span.valid, make(Op::le, span.high, number(most)));
    span.bits = std::min(span.bits, static_cast<int>(std::bit_width(static_cast<u64>(std::max(-least - 1, most)))));
    return span;
}

Value Spans::common(Value old, int depth) {
    if (const Value there = known_(old)) return there;
    if (common_.contains(old)) return common_[old];
    Values args;
    const bool shifts = is_among(old->op, Op::native_shl, Op::native_shr);
    const bool divides = is_among(old->op, Op::native_div, Op::native_rem) && !is_signed(old->type.elem);
    bool computable = depth > 0 && (is_always_defined(*old) || shifts || divides) && old->op != Op::unit_pos;
    // A second copy of float arithmetic might be fused differently from the first.
    computable = computable && !is_float(old->type.elem);
    for (const Value arg : old->args) computable = computable && args.emplace_back(common(arg, depth - 1)) != nullptr;
    // It may not be defined here, as it is where it stands.
    if (computable && !is_always_defined(*old)) {
        const Value limit = out_.like(old, shifts ? static_cast<u64>(old->type.bits() - 1) : 1);
        args[1] = out_.apply(shifts ? Op::bit_and : Op::max, {args[1], limit});
    }
    return common_[old] = computable ? out_.emit(old->op, old->type, args, old->number, old->text) : nullptr;
}

std::optional<Span> Spans::of(Value old, int depth) {
    if (!is_int(old->type.elem)) return {};
    if (spans_.contains(old)) return spans_[old];
    std::optional<Span> span;
    if (const Value same = common(old)) {
        const Value point = wide(same, true);
        const u64 size = point->is_constant() && point->integer() < 0 ? 0 - point->number : point->number;
        span = {point, point, out_.truth(true), point->is_constant() ? static_cast<int>(std::bit_width(size)) : 32};
        if (old->type.bits() == 64 && (!point->is_constant() || span->bits > wide_bits))
            span = within({point, point, span->valid, 62}, -below(wide_bits), below(wide_bits));
    } else if (depth > 0) {
        span = derive(*old, depth - 1);
    }
    return spans_[old] = span && span->bits <= most_bits ? span : std::nullopt;
}

std::optional<Span> Spans::exact(Value old, int depth) {
    const bool has_sign = is_signed(old->type.elem);
    if (const Value same = is_int(old->type.elem) && old->type.bits() == 32 ? common(old) : nullptr) {
        const Value point = wide(same, has_sign);
        return Span{point, point, out_.truth(true), has_sign ? 31 : 32};
    }
    const std::optional<Span> span = of(old, depth);
    if (!span) return {};
    const int bits = old->type.bits() == 64 ? most_bits : has_sign ? 31 : 32;
    return within(*span, has_sign ? -below(bits) - 1 : 0, below(bits));
}

Span Spans::multiplied(Span a, Span b) {
    if (a.bits + b.bits > most_bits - 4) {
        a = within(a, -below(28), below(28));
        b = within(b, -below(28), below(28));
    }
    Span span{make(Op::mul, a.low, b.low), make(Op::mul, a.high, b.high), both(a.valid, b.valid), a.bits + b.bits};
    if (b.low == b.high && b.low->is_constant() && !(b.low->integer() < 0)) return span;
    const Value corners[] = {span.high, make(Op::mul, a.low, b.high), make(Op::mul, a.high, b.low)};
    span.high = span.low;
    for (const Value corner : std::span(corners).first(a.low == a.high || b.low == b.high ? 1 : 3)) {
        span.low = make(Op::min, span.low, corner);
        span.high = make(Op::max, span.high, corner);
    }
    return span;
}

std::optional<Span> Spans::divided(const Inst& old, int depth) {
    const std::optional<Span> given = exact(old.args[0], depth);
    const std::optional<Span> by = given ? exact(old.args[1], depth) : std::nullopt;
    if (!by) return {};
    const bool shifts = old.op == Op::native_shr;
    const Span a = within(*given, 0, below(most_bits));
    const Span b = within(*by, shifts ? 0 : 1, shifts ? 63 : below(most_bits));
    const auto divide = [&](Value top, Value bottom) {
        if (shifts) return make(Op::native_shr, top, make(Op::bit_and, bottom, number(63)));
        return make(Op::native_div, top, make(Op::max, bottom, number(1)));
    };
    return Span{divide(a.low, b.high), divide(a.high, b.low), both(a.valid, b.valid), a.bits};
}

std::optional<Span> Spans::common_quotient(const Inst& old, int depth) {
    std::optional<Span> span = common(old.args[1]) != nullptr ? divided(old, depth) : std::nullopt;
    if (span) span->valid = both(span->valid, make(Op::eq, span->low, span->high));
    return span;
}

std::optional<Span> Spans::derive(const Inst& old, int depth) {
    const Values& args = old.args;
    const Value always = out_.truth(true);
    switch (old.op) {
        case Op::unit_pos: {
            const u32 fixed = cube_[old.number];
            const Value dim =
                fixed != 0 ? number(fixed) : wide(out_.emit(Op::cube_dim, Elem::u32, {}, old.number), false);
            return Span{number(0), make(Op::sub, dim, number(1)), always, 10};
        }
        case Op::for_:
            if (!args[0]->is_constant() || args[0]->number > longest_short_loop) return {};
            return Span{number(0), number(static_cast<i64>(args[0]->number) - 1), always, 10};
        case Op::cast:
        case Op::bit_cast:
            if (!is_int(args[0]->type.elem)) return {};
            return old.type.bits() > args[0]->type.bits() ? exact(args[0], depth) : of(args[0], depth);
        case Op::bit_and:
            if (!args[1]->is_constant() || args[1]->number >> 31 != 0) return {};
            return Span{number(0), wide(args[1], false), always, static_cast<int>(std::bit_width(args[1]->number))};
        case Op::select: {
            const std::size_t arm = usual_operand(old);
            const Value taken = in_all(args[0], arm == 1, depth);
            std::optional<Span> span = taken != nullptr ? of(args[arm], depth) : std::nullopt;
            if (span) span->valid = both(span->valid, taken);
            return span;
        }
        case Op::native_shr:
        case Op::native_div: return divided(old, depth);
        case Op::native_rem: {
            const std::optional<Span> by = exact(args[1], depth);
            if (!by || is_signed(old.type.elem)) return {};
            const Value most = make(Op::sub, by->high, number(1));
            const std::optional<Span> quotient = is_small_divisor(args[1]) ? std::nullopt : common_quotient(old, depth);
            if (!quotient) return Span{number(0), most, by->valid, by->bits};
            const Span all = *exact(args[0], depth);
            const Value taken = make(Op::mul, quotient->low, by->low);
            return Span{out_.apply(Op::select, {quotient->valid, make(Op::sub, all.low, taken), number(0)}),
                        out_.apply(Op::select, {quotient->valid, make(Op::sub, all.high, taken), most}),
                        by->valid,
                        by->bits};
        }
        default: break;
    }
    const bool orders = is_among(old.op, Op::min, Op::max);
    if (!orders && !is_among(old.op, OpGroup::polynomial, Op::native_shl)) return {};
    const std::optional<Span> a = orders ? exact(args[0], depth) : of(args[0], depth);
    const std::optional<Span> b = !a ? std::nullopt : orders ? exact(args[1], depth) : of(args[1], depth);
    if (!b) return {};
    if (old.op == Op::mul) return multiplied(*a, *b);
    if (old.op == Op::native_shl) {
        if (!args[1]->is_constant() || args[1]->number > 30) return {};
        const Value factor = number(i64{1} << args[1]->number);
        return multiplied(*a, {factor, factor, always, static_cast<int>(args[1]->number) + 1});
    }
    const bool subtracts = old.op == Op::sub;
    // The two are far from independent.
    if (subtracts && is_among(args[1]->op, Op::native_rem, Op::bit_and) && args[1]->args[0] == args[0]) return {};
    return Span{make(old.op, a->low, subtracts ? b->high : b->low),
                make(old.op, a->high, subtracts ? b->low : b->high),
                both(a->valid, b->valid),
                std::max(a->bits, b->bits) + (orders ? 0 : 1)};
}

Value Spans::in_order(Op comparison, Value less, Value more, int depth) {
    const std::optional<Span> a = exact(less, depth);
    const std::optional<Span> b = a ? exact(more, depth) : std::nullopt;
    return b ? both(both(a->valid, b->valid), make(comparison, a->high, b->low)) : nullptr;
}

Value Spans::in_all(Value condition, bool wanted, int depth) {
    if (const Value same = common(condition)) return wanted ? same : out_.apply(Op::logical_not, {same});
    const Values& args = condition->args;
    if (depth == 0) return nullptr;
    if (condition->op == (wanted ? Op::bit_and : Op::bit_or)) {
        const Value first = in_all(args[0], wanted, depth - 1);
        const Value second = first != nullptr ? in_all(args[1], wanted, depth - 1) : nullptr;
        return second != nullptr ? both(first, second) : nullptr;
    }
    if (condition->op == Op::logical_not) return in_all(args[0], !wanted, depth - 1);
    if (condition->op != Op::lt && condition->op != Op::le) return nullptr;
    return in_order((condition->op == Op::lt) == wanted ? Op::lt : Op::le,
                    args[wanted ? 0 : 1],
                    args[wanted ? 1 : 0],
                    depth - 1);
}

}  // namespace cubex::detail::gen::cpu
