// A small integer is held in 32 bits, extended as its sign asks, and cut back after whatever may overflow.
#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

bool is_small(Type type) { return is_int(type.elem) && type.bits() < 32; }
Type held(Type type) { return !is_small(type) ? type : is_signed(type.elem) ? Elem::i32 : Elem::u32; }

bool may_overflow(Op op) {
    return op == Op::add || op == Op::sub || op == Op::mul || op == Op::neg || op == Op::bit_not ||
           op == Op::native_shl;
}

class IntegerWidener : public Rewriter {
    Value get(Value old) override {
        return old->is_constant() && is_small(old->type) ? constant(held(old->type), static_cast<u64>(old->integer()))
                                                         : Rewriter::get(old);
    }

    Value wrapped(Value value, Type type) {
        if (!is_small(type)) return value;
        if (!is_signed(type.elem)) return apply(Op::bit_and, {value, like(value, mask_of(type.elem))});
        const Value spare = like(value, static_cast<u64>(32 - type.bits()));
        return apply(Op::native_shr, {apply(Op::native_shl, {value, spare}), spare});
    }

    Value rewrite(const Inst& old) override {
        if (old.op == Op::cast || old.op == Op::bit_cast) {
            if (!is_small(old.type) && !is_small(old.args[0]->type)) return copy(old);
            return wrapped(cast(get(old.args[0]), held(old.type).elem), old.type);
        }
        // Memory that others see keeps its bytes and shorts.
        const Op root = root_of(&old)->op;
        if (root == Op::buffer || root == Op::shared || root == Op::scratch) return copy(old);
        const Value value = copy_as(old, held(old.type), args_of(old));
        return may_overflow(old.op) ? wrapped(value, old.type) : value;
    }
};

}  // namespace

Function widen_integers(const Function& function) { return IntegerWidener().run(function); }

}  // namespace cubex::detail::gen
