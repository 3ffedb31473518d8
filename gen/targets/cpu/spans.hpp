// Code that a cube runs once, to learn what holds for all of its units.
#pragma once
#include <functional>
#include <optional>
#include <set>

#include "ir/builder.hpp"

namespace cubex::detail::gen::cpu {

// The least and the greatest that a value is in any unit, as u64s. They are right only where `valid`, which also says
// that no step of the value wraps around.
struct Span {
    Value low;
    Value high;
    Value valid;
};

// Takes values of an old function, and emits into a new one.
class Spans {
public:
    // `known` gives what an old value has become, if the whole cube agrees on it and it is defined already, or else
    // null.
    Spans(Builder& out, const std::array<u32, 3>& cube, std::function<Value(Value)> known)
        : out_(out), cube_(cube), known_(std::move(known)) {}

    std::optional<Span> of(Value old, int depth = max_depth);
    // True only if the condition is `wanted` in every unit. Null if there is no telling.
    Value in_all(Value condition, bool wanted, int depth = max_depth);
    // The value itself, if it can be worked out here for the whole cube, or else null.
    Value common(Value old, int depth = max_depth);
    // Whether the span of a value was worked out from those of its operands.
    [[nodiscard]] bool is_derived(Value old) const { return spans_.contains(old) && spans_.at(old).has_value(); }
    Value both(Value a, Value b);

    static constexpr int max_depth = 12;
    static constexpr std::size_t max_terms = 32;

private:
    Value make(Op op, Value a, Value b);
    Value wide(Value value);
    std::optional<Span> derive(const Inst& old, int depth);

    Builder& out_;
    std::array<u32, 3> cube_;
    std::function<Value(Value)> known_;
    std::map<Value, std::optional<Span>> spans_;
    std::map<Value, Value> common_;
    std::map<Value, std::set<Value>> terms_;  // of each conjunction
};

}  // namespace cubex::detail::gen::cpu
