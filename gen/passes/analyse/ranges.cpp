// What conditions teach, and what follows from it.
#include "passes/analyse/ranges.hpp"

#include <algorithm>
#include <bit>

namespace cubex::detail::gen {
namespace {

// Keeps the cost of a query bounded in a function with very many conditions on one value.
constexpr std::size_t max_bounds = 8;

bool compares_integers(Value condition) {
    return is_among(condition->op, Op::eq, Op::ne, Op::lt, Op::le) && condition->type.lanes == 1 &&
           is_int(condition->args[0]->type.elem);
}

}  // namespace

void Ranges::define(const Inst& inst) { facts_[inst.id] = {derive(inst, 1), nullptr, {}}; }

Ranges::Facts& Ranges::change(Value value) {
    undo_.emplace_back(value->id, facts_[value->id]);
    return facts_[value->id];
}

void Ranges::forget(std::size_t mark) {
    for (; undo_.size() > mark; undo_.pop_back()) facts_[undo_.back().first] = std::move(undo_.back().second);
}

void Ranges::narrow(Value value, Interval interval) {
    const Interval old = of(value);
    const Interval both{std::max(old.low, interval.low),
                        std::min(old.high, interval.high),
                        std::max(old.zeros, interval.zeros)};
    // An empty interval means that this code never runs, where anything may be believed.
    if (value->is_constant() || both.low > both.high) return;
    change(value).interval = both;
    if (uncast(value) != value) narrow(uncast(value), both);
}

// Looks through casts that keep the number.
Value Ranges::uncast(Value value) const {
    value = earliest(value);
    if ((value->op != Op::cast && value->op != Op::assume_uniform) || !is_int(value->args[0]->type.elem)) return value;
    const Interval inner = of(value->args[0], 0);
    const Wide top = mask_of(value->type.elem);
    const bool kept = is_signed(value->type.elem) ? inner.low >= -top / 2 - 1 && inner.high <= top / 2
                                                  : inner.low >= 0 && inner.high <= top;
    return kept ? uncast(value->args[0]) : value;
}

Value Ranges::earliest(Value value) const {
    while (facts_[value->id].same != nullptr) value = facts_[value->id].same;
    return value;
}

void Ranges::learn_below(Value a, Value b, bool strictly) {
    const Interval left = of(a);
    const Interval right = of(b);
    narrow(a, {left.low, right.high - (strictly ? 1 : 0)});
    narrow(b, {left.low + (strictly ? 1 : 0), right.high});
    if (a->is_constant() || b->is_constant()) return;
    auto& above = change(uncast(a)).above;
    if (above.size() == max_bounds) above.erase(above.begin());
    above.emplace_back(b, strictly);
}

void Ranges::learn(Value condition, bool holds) {
    if (condition->is_constant() || of(condition, 0).low == of(condition, 0).high) return;
    change(condition).interval = {holds ? 1 : 0, holds ? 1 : 0};
    const Values& args = condition->args;
    if (condition->op == Op::logical_not) return learn(args[0], !holds);
    if (condition->op == (holds ? Op::bit_and : Op::bit_or) || condition->op == Op::assume_uniform) {
        for (const Value part : args) learn(part, holds);
    }
    if (!compares_integers(condition)) return;
    if (condition->op == Op::lt || condition->op == Op::le)
        return learn_below(args[holds ? 0 : 1], args[holds ? 1 : 0], (condition->op == Op::lt) == holds);

    const Interval left = of(args[0]);
    const Interval right = of(args[1]);
    if ((condition->op == Op::eq) != holds) {
        if (right.low == right.high && left.low == right.low) narrow(args[0], {left.low + 1, left.high});
        return;
    }
    narrow(args[0], right);
    narrow(args[1], left);
    if (args[0]->op == Op::bit_and && args[0]->args[1]->is_constant() && args[1]->is(0)) {
        Interval masked = of(args[0]->args[0]);
        masked.zeros = std::countr_one(args[0]->args[1]->number);
        narrow(args[0]->args[0], masked);
    }
    const Value a = earliest(args[0]);
    const Value b = earliest(args[1]);
    if (a != b && !a->is_constant() && !b->is_constant()) change(a->id < b->id ? b : a).same = a->id < b->id ? a : b;
}

bool Ranges::is_below(Value a, Value b, bool strictly, int depth) const {
    const int reach = std::max(depth - 1, 0);
    if (of(a, reach).high + (strictly ? 1 : 0) <= of(b, reach).low) return true;
    a = uncast(a);
    b = uncast(b);
    if (a == b) return !strictly;
    if (depth == 0) return false;
    for (const auto& [above, strict] : facts_[a->id].above) {
        if (is_below(above, b, strictly && !strict, depth - 1)) return true;
    }
    return depth > 1 && is_below_by_form(a, b, strictly, depth - 1);
}

bool Ranges::is_below_by_form(Value a, Value b, bool strictly, int depth) const {
    const auto below = [&](Value x, Value y, bool strict) { return is_below(x, y, strict, depth); };
    const auto natural = [&](Value x) { return of(x, 0).low >= 0; };
    if (b->op == Op::min && below(a, b->args[0], strictly) && below(a, b->args[1], strictly)) return true;
    if (a->args.size() != 2 || info(a->op).effect != Effect::pure || !is_int(a->args[0]->type.elem)) return false;

    const Value x = a->args[0];
    const Value y = a->args[1];
    switch (a->op) {
        case Op::min: return below(x, b, strictly) || below(y, b, strictly);
        case Op::shr:
        case Op::native_shr:
        case Op::div:
        case Op::bit_and: return natural(x) && natural(y) && below(x, b, strictly);
        case Op::rem: return natural(x) && of(y, 0).low > 0 && below(y, b, false);
        case Op::sub: return natural(y) && below(y, x, false) && below(x, b, strictly && of(y, 0).low == 0);
        case Op::add:
        case Op::mul: {
            if (a->op == Op::add && y->is(1) && !strictly && a->type == b->type && below(x, b, true)) return true;
            // i * 2^k + j < n, where i < n / 2^k and j < 2^k.
            const Value scaled = a->op == Op::mul ? a : x;
            const Interval rest = a->op == Op::mul ? Interval{} : of(y, 1);
            if (scaled->op != Op::mul || !scaled->args[1]->is_constant() || is_signed(a->type.elem) ||
                a->type != b->type)
                return false;
            return std::ranges::any_of(facts_[uncast(scaled->args[0])->id].above, [&](const auto& bound) {
                const Value whole = earliest(bound.first);
                return bound.second && whole->op == Op::native_shr && uncast(whole->args[0]) == b &&
                       whole->args[1]->is_constant() &&
                       Wide{1} << whole->args[1]->number == scaled->args[1]->integer() &&
                       rest.high < scaled->args[1]->integer();
            });
        }
        default: return false;
    }
}

std::optional<bool> Ranges::decide(Value condition) const {
    const Interval known = of(condition, 0);
    if (known.low == known.high) return known.low != 0;
    if (!compares_integers(condition)) return {};
    const Value a = condition->args[0];
    const Value b = condition->args[1];
    if (condition->op == Op::lt || condition->op == Op::le) {
        const bool strictly = condition->op == Op::lt;
        if (is_below(a, b, strictly)) return true;
        if (is_below(b, a, !strictly)) return false;
    } else if (uncast(a) == uncast(b)) {
        return condition->op == Op::eq;
    } else if (is_below(a, b, true) || is_below(b, a, true)) {
        return condition->op == Op::ne;
    }
    return {};
}

void RangeRewriter::rewrite_block(const Block& old) {
    const std::size_t outer = ranges_.mark();
    if (owner_ != nullptr && owner_->op == Op::if_) ranges_.learn(owner_->args[0], &old == owner_->regions.data());
    if (owner_ != nullptr && is_loop(owner_->op) && !owner_->args.empty())
        ranges_.learn_below(owner_, owner_->args[0], true);
    for (const Inst* inst : old) {
        const Override within(owner_, inst);
        ranges_.define(*inst);
        rewrite_one(*inst);
        if (inst->op == Op::assume) ranges_.learn(inst->args[0], true);
        if (inst->op == Op::if_ && ends_in_jump(inst->regions[0]) != ends_in_jump(inst->regions[1])) {
            ranges_.learn(inst->args[0], ends_in_jump(inst->regions[1]));
        }
    }
    ranges_.forget(outer);
}

}  // namespace cubex::detail::gen
