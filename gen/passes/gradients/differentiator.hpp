// What forward and reverse mode share. Each copies a prepared body, and adds its derivative.
#pragma once
#include "passes/gradients/activity.hpp"
#include "passes/gradients/slopes.hpp"

namespace cubex::detail::gen::gradients {

// The Derivation with that number, for an invoke with these operands. The body has no call, no unroll, no invoke but
// custom ones, and no jump but a break_ at the end of a loop.
struct Task {
    Kernel& kernel;
    u64 number;
    const Values& operands;
};
Function derive_forward(const Task& task, const Function& body);
// It may have tapes that cannot exist. See tape.hpp.
Function derive_reverse(const Task& task, const Function& body);

class Differentiator : public Rewriter {
public:
    Differentiator(const Task& task, const Function& body);

protected:
    // Where the slopes of a variable, an array or an element are kept. They are clean.
    struct Shadow {
        Value value = nullptr;
        Value live = nullptr;
    };

    // Each starts as zero.
    Shadow declare_variable(Type type);
    Shadow declare_shadow(const Inst& root);
    Shadow shadow_of(const Inst& place);
    Slope load_slope(Shadow shadow) { return {load(shadow.value), load(shadow.live), true}; }
    void store_slope(Shadow shadow, const Slope& slope);

    // The seed or the tangent at that place among them, for a value of this type.
    Slope given_slope(std::size_t index, Type type);
    // A slope, times the derivative of an element-wise instruction by one of its operands.
    Slope scaled(const Inst& old, std::size_t operand, const Slope& slope, Elem elem);
    // An operation that only moves elements, applied to slopes of these types.
    template <class Move> Slope moved(const Slope& slope, Type type, const Move& move) {
        if (!slope) return {};
        return {move(value_of(*this, slope, type)),
                slope.live != nullptr ? move(live_of(*this, slope, type)) : nullptr,
                true};
    }
    Slope joined_lanes(std::span<const Slope> lanes, Elem elem);
    // The elements at which a row or a column has its extreme share one slope evenly.
    Slope share_of_extreme(const Inst& old, const Slope& slope);
    // The product that a dot would give, where one factor is a slope.
    Value multiply(const Inst& dot, Value a, Value b);

    Values invoke(const Derivation& derivation, const Values& operands, const std::vector<Type>& results);
    // Slopes that a rule gave, which are live if any that it took is.
    std::vector<Slope> from_rule(const Values& given, std::span<const Slope> taken);

    Task task_;
    const Derivation& own_;
    Activity is_active_;
    std::vector<Shadow> shadows_;  // by the id of a variable or an array

private:
    Value as_factor(Value old, int depth = 0);
    Slope scaled_by_function(const Inst& map, std::size_t operand, const Slope& slope);
};

}  // namespace cubex::detail::gen::gradients
