// Tangents and adjoints as values of the IR.
//
// Each knows where anything has reached it. Elsewhere it counts as zero whatever it holds, so that the NaN of an
// operand that `select`, `max` or a branch left aside goes no further.
#pragma once
#include "ir/gradients.hpp"
#include "ir/tiles.hpp"

namespace cubex::detail::gen::gradients {

struct Slope {
    Value value = nullptr;  // of f32 or f64; null if it is zero
    Value live = nullptr;   // null if it is everywhere. That of a tile, and its value too, may be any that broadcasts
    bool is_clean = false;  // whether the value is zero where it is not live

    explicit operator bool() const { return value != nullptr; }
};

constexpr Type with_elem(Type type, Elem elem) {
    type.elem = elem;
    return type;
}

// A number that meets this value in an operation.
Value number_like(Builder& out, Value model, double number);
// The operation with that number, unless it is on tiles.
Value marked(Builder& out, Op op, Value a, Value b, u64 number);
// A scalar or a smaller tile, repeated to fill the type.
Value filled(Builder& out, Value value, Type type);

// Its value and where it is live, each with the whole shape of the type. The value is zero where it is not.
Value value_of(Builder& out, const Slope& slope, Type type);
Value live_of(Builder& out, const Slope& slope, Type type);
// Whether it is live anywhere, as a scalar.
Value is_live(Builder& out, const Slope& slope);

Slope sum(Builder& out, const Slope& a, const Slope& b);
Slope only_where(Builder& out, Value condition, const Slope& slope);
// Of a tile of the first type, summed over the axes along which the second broadcasts.
Slope summed_to(Builder& out, const Slope& slope, Type from, Type to);
Value reduce(Builder& out, Value tile, Along along, Op join);

}  // namespace cubex::detail::gen::gradients
