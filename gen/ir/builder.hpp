// Appending instructions to a function.
#pragma once
#include <utility>

#include "ir/function.hpp"

namespace cubex::detail::gen {

// Gives a variable another value until the end of the scope.
template <class T> class Override {
public:
    Override(T& variable, std::type_identity_t<T> value)
        : variable_(variable), old_(std::exchange(variable, std::move(value))) {}
    Override(const Override&) = delete;
    ~Override() { variable_ = std::move(old_); }

private:
    T& variable_;
    T old_;
};

class Builder {
public:
    Builder() = default;
    Builder(const Builder&) = delete;

    Inst* emit(Op op, Type type, Values args = {}, u64 number = 0, const char* text = nullptr);
    // An operation of the table, whose type follows from its operands.
    // This, `constant`, `cast` and `bit_cast` also take tiles.
    Value apply(Op op, const Values& args);
    // A tile_map, in the shape to which its operands broadcast.
    Value map(Op op, Elem elem, const Values& args, u32 tile_function = 0);

    Value unwrapped(Op op, Value a, Value b) { return emit(op, a->type, {a, b}, never_wraps); }

    // In every lane of `type`.
    Value constant(Type type, u64 bits);
    Value like(Value model, u64 bits) { return constant(model->type, bits); }
    Value truth(bool value) { return constant(Elem::boolean, value ? 1 : 0); }

    // Each of these emits nothing where it has nothing to do.
    Value cast(Value value, Elem elem);
    Value bit_cast(Value value, Type type);
    Value line(const Values& lanes);
    Value broadcast(Value value, int lanes);
    Value spread(Value value, Type tile);
    Value extract(Value value, int lane);
    Value both(Value a, Value b);

    Value variable(Value first);
    Value load(Value place) { return emit(Op::load, place->type, {place}); }
    void store(Value place, Value value) { emit(Op::store, {}, {place, value}); }
    Value address(Type type, Value array, Value index, Step step) {
        return emit(Op::address, type, {array, index, truth(true)}, step.pack());
    }
    Value argument(Elem elem, Slot slot) { return emit(Op::argument, elem, {}, slot.pack()); }
    // The low 32 bits of where a buffer lies, on a device.
    Value address_low(Value buffer) {
        return is_chosen_buffer(*buffer) ? cast(buffer->args[0], Elem::u32)
                                         : argument(Elem::u32, {Source::address_low, 4, Slot::of(*buffer).parameter});
    }
    void assume(Op comparison, Value a, Value b) { emit(Op::assume, {}, {apply(comparison, {a, b})}); }

    // Unless it has a label already, or is no instruction.
    void label(Value value, const char* name);

    template <class Fill> void inside(Block& region, const Fill& fill) {
        const Override at(block, &region);
        fill();
    }
    template <class Fill> Inst* if_(Value condition, const Fill& fill) {
        Inst* inst = emit(Op::if_, {}, {condition});
        inside(inst->regions[0], fill);
        return inst;
    }

    Function function;
    Block* block = &function.body;
    const Tree* source = nullptr;
    bool precise = false;
};

// Builds a new function from an old one. A pass overrides what it changes.
class Rewriter : public Builder {
public:
    virtual ~Rewriter() = default;

    Function run(const Function& old);

protected:
    // Emits what takes the place of `old`, and returns its value.
    virtual Value rewrite(const Inst& old) { return copy(old); }
    // Emits what takes the place of these instructions. What follows a jump is dropped.
    virtual void rewrite_block(const Block& old);
    // What an old value has become.
    virtual Value get(Value old);

    void rewrite_one(const Inst& old);
    void set(const Inst& old, Value value);
    Values args_of(const Inst& old);
    // The same operation on new operands, with its regions still empty.
    Inst* remake(const Inst& old, Type type, Values args);
    Value copy(const Inst& old) { return copy_as(old, old.type, args_of(old)); }
    Value copy_as(const Inst& old, Type type, Values args);

    std::vector<Value> values_;  // by the old value's id
};

}  // namespace cubex::detail::gen
