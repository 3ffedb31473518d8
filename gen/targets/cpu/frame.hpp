// Loops over the units of a cube, the arrays in which each unit has an element, and plane operations on those.
#pragma once
#include <array>

#include "ir/builder.hpp"

namespace cubex::detail::gen::cpu {

class Frame {
public:
    // One loop over all units, or the place outside them, which speaks for the first.
    struct Units {
        Block* body;
        std::array<Value, 3> position;
        Value unit;
    };

    Frame(Builder& out, const std::array<u32, 3>& cube, u32 plane_dim);

    [[nodiscard]] Units outside() const;
    Units open_loops();

    // With `count` elements for each unit. A bool lies in it as a u32.
    Value array(Type type, u64 count = 1);
    Value element(Value array, Value unit, Value index = nullptr);
    Value read(Value array, Value unit, Type type);
    void write(Value array, Value unit, Value value);

    // What an inactive unit gives to a reduction or a scan.
    Value neutral(Op op, Type type);
    // Leaves each unit's result in the place of its operand.
    void combine(Op op, Value array);
    Value greatest(Value array);
    Value shuffle(Op op, Value values, Value flags, Value unit, Value distance);

    Block declarations;  // which belong at the top of the function

private:
    Value number(u64 value) const { return out_.constant(Elem::u32, value); }
    Value plus(Value a, Value b) { return out_.apply(Op::add, {a, b}); }

    Builder& out_;
    u64 plane_dim_;
    u64 row_;  // the elements from one index of an array to the next
    std::array<Value, 3> dims_{};
    Value units_ = nullptr;
};

}  // namespace cubex::detail::gen::cpu
