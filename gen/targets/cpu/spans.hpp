// Code that a cube runs once, to learn what holds for all of its units.
#pragma once
#include <functional>
#include <optional>
#include <set>

#include "ir/builder.hpp"

namespace cubex::detail::gen::cpu {

// In every unit, an integer is what some number from `low` to `high` wraps around to. Both are i64s, and are right only
// where `valid`.
struct Span {
    Value low;
    Value high;
    Value valid;
    int bits;  // of the size of either, at most
};

// Takes values of an old function, and emits into a new one.
class Spans {
public:
    // `known` gives what an old value has become, if the whole cube agrees on it and it is defined already, or else
    // null.
    Spans(Builder& out, const std::array<u32, 3>& cube, std::function<Value(Value)> known)
        : out_(out), cube_(cube), known_(std::move(known)) {}

    // One in which nothing wraps around, so that it holds the value itself.
    std::optional<Span> exact(Value old, int depth = max_depth);
    // True only if the condition is `wanted` in every unit. Null if there is no telling.
    Value in_all(Value condition, bool wanted, int depth = max_depth);
    // Likewise, for `less` < `more` or <=.
    Value in_order(Op comparison, Value less, Value more, int depth = max_depth);
    // Of a division by a common value, where all units have the same: `low` is that.
    std::optional<Span> common_quotient(const Inst& old, int depth = max_depth);
    // The value itself, if it can be worked out here for the whole cube, or else null.
    Value common(Value old, int depth = max_depth);
    Value both(Value a, Value b);

    static constexpr int max_depth = 16;
    static constexpr std::size_t max_terms = 32;

private:
    Value number(i64 value) { return out_.constant(Elem::i64, static_cast<u64>(value)); }
    Value make(Op op, Value a, Value b);
    Value wide(Value value, bool as_signed);
    Span within(Span span, i64 least, i64 most);
    std::optional<Span> of(Value old, int depth);
    std::optional<Span> derive(const Inst& old, int depth);
    Span multiplied(Span a, Span b);
    std::optional<Span> divided(const Inst& old, int depth);

    Builder& out_;
    std::array<u32, 3> cube_;
    std::function<Value(Value)> known_;
    std::map<Value, std::optional<Span>> spans_;
    std::map<Value, Value> common_;
    std::map<Value, std::set<Value>> terms_;  // of each conjunction
    std::map<std::tuple<Op, Value, Value>, Value> made_;
};

}  // namespace cubex::detail::gen::cpu
