// Gradients in the value IR, as the reader leaves them. expand_gradients leaves none of these.
//
//   invoke(operands...)            calls the Derivation that `number` counts among the kernel's
//   result_of(invoke)              `number` says which
//   results(values...)             ends the body or the rule of a Derivation
//   stop_gradient(value)
//   accumulating(load, place)      the same value, whose gradient the Derivation `number` adds atomically to the place.
//                                  For a tile_load, the place is a tile_load too
//
// Inside a Derivation, the number of a for_ is the most turns that at_most allows it, above most_turns_shift.
#pragma once
#include <memory>

#include "ir/function.hpp"

namespace cubex::detail::gen {

// A function that is called for its derivative, or that has a rule for one. Its inputs are the invoke's operands, and
// any of them may be an array or a buffer.
struct Derivation {
    enum class Mode : u8 {
        plain,    // gives the body's results
        reverse,  // gives a gradient for each varied operand, and then for each whether anything reached it
        forward,  // gives the body's results, and then their tangents
        custom,   // gives the body's results; the rule gives a gradient for each varied operand
    };

    Mode mode = Mode::plain;
    std::shared_ptr<const Function> body{};
    std::shared_ptr<const Function> rule{};
    u32 first_varied = 0;
    u32 varied = 0;
    // Where the seeds begin, one for each result, or the tangents, one for each varied operand. A custom invoke has
    // zeros there.
    u32 first_seed = 0;

    [[nodiscard]] bool varies(std::size_t operand) const {
        return operand >= first_varied && operand < first_varied + varied;
    }
};

inline const Values& results_of(const Function& function) { return function.body.back()->args; }

// Derivatives of narrow floats are worked out in f32.
constexpr Type widened(Type type) {
    if (is_narrow_float(type.elem)) type.elem = Elem::f32;
    return type;
}

}  // namespace cubex::detail::gen
