// A narrow float becomes either its bits, or an f32 that has not been rounded yet. The new value's type says which.
#include <cmath>

#include "ir/builder.hpp"
#include "ir/numbers.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

Type stored(Type type) { return is_narrow_float(type.elem) ? unsigned_of(type.bits()) : type; }

class FloatWidener : public Rewriter {
    Value get(Value old) override {
        if (!is_narrow_float(old->type.elem)) return Rewriter::get(old);
        return old->is_constant() ? constant(stored(old->type), old->number)
                                  : narrowed(Rewriter::get(old), old->type.elem);
    }

    Value narrowed(Value value, Elem elem) {
        if (value->type != Elem::f32) return value;
        const Value bits =
            is_fp8(elem) ? emit(elem == Elem::e4m3 ? Op::pack_e4m3 : Op::pack_e5m2, Elem::u32, {value})
                         : emit(elem == Elem::f16 ? Op::pack_f16 : Op::pack_bf16, Elem::u32, {value, like(value, 0)});
        return cast(bits, stored(elem).elem);
    }

    Value widened(Value bits, Elem elem) {
        if (bits->is_constant()) return constant(Elem::f32, encode_float(decode_float(bits->number, elem), Elem::f32));
        const Value word = cast(bits, Elem::u32);
        const auto raised = [&](u64 count) { return apply(Op::native_shl, {word, like(word, count)}); };
        if (elem == Elem::bf16) return bit_cast(raised(16), Elem::f32);
        return emit(elem == Elem::e4m3 ? Op::unpack_e4m3 : Op::unpack_f16,
                    Elem::f32,
                    {elem == Elem::e5m2 ? raised(8) : word});
    }

    // An f32 with the sign of these 16 bits. Widening an f16 by its value may lose the sign of a NaN.
    Value sign_of(Value bits) {
        const Value word = cast(bits, Elem::u32);
        return bit_cast(apply(Op::native_shl, {word, like(word, 16)}), Elem::f32);
    }

    bool is_unrounded(Value old) {
        return is_narrow_float(old->type.elem) && !old->is_constant() && Rewriter::get(old)->type == Elem::f32;
    }

    Value rounded(Value old) { return is_narrow_float(old->type.elem) ? widened(get(old), old->type.elem) : get(old); }
    Value unrounded(Value old) { return is_unrounded(old) ? Rewriter::get(old) : rounded(old); }

    Value lower_cast(const Inst& old) {
        if (old.args[0]->type == Elem::e5m2 && old.type == Elem::f16) {
            const Value bits = cast(get(old.args[0]), Elem::u16);
            return apply(Op::native_shl, {bits, like(bits, 8)});
        }
        const Value value = rounded(old.args[0]);
        if (!is_narrow_float(old.type.elem)) return cast(value, old.type.elem);
        // An integer that an f32 does not hold is beyond the range of any narrow float but bf16.
        const bool exact =
            value->type == Elem::f32 || value->type.bits() < 32 || (is_int(value->type.elem) && old.type != Elem::bf16);
        return narrowed(exact ? cast(value, Elem::f32) : emit(Op::round_to_odd, Elem::f32, {value}), old.type.elem);
    }

    Value compute(const Inst& old) {
        Values args;
        for (const Value arg : old.args) args.push_back(unrounded(arg));
        if (old.op == Op::copysign && !is_unrounded(old.args[1])) args[1] = sign_of(get(old.args[1]));
        if (old.precise) return narrowed(emit(old.op, Elem::f32, args), old.type.elem);
        if (old.op == Op::div && args[1]->is_constant()) {
            // The error of the reciprocal is far below what the narrow type keeps.
            const auto inverse = static_cast<float>(1 / decode_float(args[1]->number, Elem::f32));
            if (std::isnormal(inverse))
                return apply(Op::mul, {args[0], like(args[0], encode_float(inverse, Elem::f32))});
        }
        return emit(old.op == Op::erf ? Op::narrow_erf : old.op, Elem::f32, args);
    }

    Value rewrite(const Inst& old) override {
        const bool gives = is_narrow_float(old.type.elem);
        const bool takes = !old.args.empty() && is_narrow_float(old.args[0]->type.elem);
        const Rule rule = info(old.op).rule;
        if (!gives && !takes) return copy(old);
        if (old.op == Op::cast) return lower_cast(old);
        if (old.op == Op::rounded) return get(old.args[0]);
        if (old.op == Op::bit_cast) return bit_cast(get(old.args[0]), stored(old.type));
        if (old.op == Op::select && (is_unrounded(old.args[1]) || is_unrounded(old.args[2]))) return compute(old);
        if (rule == Rule::special || rule == Rule::any || rule == Rule::choice)
            return copy_as(old, stored(old.type), args_of(old));
        if (gives) return compute(old);

        Values args;
        for (const Value arg : old.args) args.push_back(rounded(arg));
        return emit(old.op, old.type, args);
    }
};

}  // namespace

Function widen_floats(const Function& function) { return FloatWidener().run(function); }

}  // namespace cubex::detail::gen
