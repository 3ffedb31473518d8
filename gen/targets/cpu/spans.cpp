#include "targets/cpu/spans.hpp"

#include "passes/optimise/evaluate.hpp"
#include "targets/cpu/passes.hpp"

namespace cubex::detail::gen::cpu {

// Folding here tells the caller which conditions can never hold.
Value Spans::make(Op op, Value a, Value b) {
    if (!a->is_constant() || !b->is_constant()) return out_.apply(op, {a, b});
    const Elem result = op == Op::lt || op == Op::le ? Elem::boolean : Elem::u64;
    return out_.constant(result, *evaluate(op, result, {a, b}));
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

Value Spans::wide(Value value) {
    return value->is_constant() ? out_.constant(Elem::u64, value->number) : out_.cast(value, Elem::u64);
}

Value Spans::common(Value old, int depth) {
    if (const Value there = known_(old)) return there;
    if (common_.contains(old)) return common_[old];
    Values args;
    bool computable = depth > 0 && is_always_defined(*old) && old->op != Op::unit_pos;
    // A second copy of float arithmetic might be fused differently from the first.
    computable = computable && !is_float(old->type.elem);
    for (const Value arg : old->args) computable = computable && args.emplace_back(common(arg, depth - 1)) != nullptr;
    return common_[old] = computable ? out_.emit(old->op, old->type, args, old->number, old->text) : nullptr;
}

std::optional<Span> Spans::of(Value old, int depth) {
    if (old->type != Elem::u32 && old->type != Elem::u64) return {};
    if (const Value same = common(old)) return Span{wide(same), wide(same), out_.truth(true)};
    if (!spans_.contains(old)) spans_[old] = depth > 0 ? derive(*old, depth - 1) : std::nullopt;
    return spans_[old];
}

std::optional<Span> Spans::derive(const Inst& old, int depth) {
    const auto number = [&](u64 value) { return out_.constant(Elem::u64, value); };
    if (old.op == Op::unit_pos) {
        const u32 fixed = cube_[old.number];
        const Value dim = fixed != 0 ? number(fixed) : wide(out_.emit(Op::cube_dim, Elem::u32, {}, old.number));
        return Span{number(0), make(Op::sub, dim, number(1)), out_.truth(true)};
    }
    if (old.op == Op::cast && old.type == Elem::u64) return of(old.args[0], depth);
    if (old.op == Op::select) {
        const Value taken = in_all(old.args[0], true, depth);
        const std::optional<Span> arm = taken != nullptr ? of(old.args[1], depth) : std::nullopt;
        return arm ? std::optional(Span{arm->low, arm->high, both(arm->valid, taken)}) : std::nullopt;
    }
    if (!is_among(old.op, OpGroup::polynomial, Op::max, Op::native_shr, Op::native_div)) return {};
    const std::optional<Span> a = of(old.args[0], depth);
    const std::optional<Span> b = a ? of(old.args[1], depth) : std::nullopt;
    if (!b) return {};

    Span span{nullptr, nullptr, both(a->valid, b->valid)};
    const auto require = [&](Value less, Value more) { span.valid = both(span.valid, make(Op::le, less, more)); };
    if (old.op == Op::max) return Span{make(Op::max, a->low, b->low), make(Op::max, a->high, b->high), span.valid};
    if (old.op == Op::add || old.op == Op::mul) {
        span.low = make(old.op, a->low, b->low);
        span.high = make(old.op, a->high, b->high);
        if (old.number == never_wraps) return span;
        const Value word = number(mask_of(Elem::u32));
        if (old.type == Elem::u32) {
            require(span.high, word);
        } else if (old.op == Op::add) {
            require(a->high, span.high);
        } else {
            require(make(Op::max, a->high, b->high), word);
        }
        return span;
    }
    if (old.op == Op::sub) require(b->high, a->low);
    const auto defined = [&](Value right) {
        return old.op == Op::sub          ? right
               : old.op == Op::native_div ? make(Op::max, right, number(1))
                                          : make(Op::min, right, number(63));
    };
    span.low = make(old.op, a->low, defined(b->high));
    span.high = make(old.op, a->high, defined(b->low));
    return span;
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
    const std::optional<Span> less = of(args[wanted ? 0 : 1], depth - 1);
    const std::optional<Span> more = of(args[wanted ? 1 : 0], depth - 1);
    if (!less || !more) return nullptr;
    const Value ordered = make((condition->op == Op::lt) == wanted ? Op::lt : Op::le, less->high, more->low);
    return both(both(less->valid, more->valid), ordered);
}

}  // namespace cubex::detail::gen::cpu
