#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/builder.hpp"
#include "ir/numbers.hpp"
#include "passes/optimise/evaluate.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

bool commutes(Op op) {
    return op == Op::add || op == Op::mul || op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor ||
           op == Op::eq || op == Op::ne;
}

bool is_left_shift(Value value, u64 count) {
    return (value->op == Op::shl || value->op == Op::native_shl) && value->args[1]->is(count);
}

// A pair whose upper half is zero.
bool is_lone_half(Value value) {
    return (value->op == Op::pack_f16 || value->op == Op::pack_bf16) && value->args[1]->is(0);
}

class Folder : public Rewriter {
    Value rewrite(const Inst& old) override {
        Values args = args_of(old);
        if (old.op == Op::if_ && args[0]->is_constant()) {
            rewrite_block(old.regions[args[0]->is(1) ? 0 : 1]);
            return nullptr;
        }
        if ((old.op == Op::for_ || old.op == Op::unroll) && args[0]->is(0)) return nullptr;
        if (old.op == Op::assume && args[0]->is_constant()) return nullptr;
        if (old.op == Op::extract) return extract(args[0], static_cast<int>(old.number));
        if (old.op == Op::load && args[0]->op == Op::address) {
            const Values& at = args[0]->args;
            if (at[0]->op == Op::table && old.type == at[0]->type && at[1]->is_constant() && at[2]->is(1) &&
                Step::of(*args[0]).offset == 0 && at[1]->number < at[0]->args.size()) {
                return at[0]->args[at[1]->number];
            }
        }
        const Value folded =
            info(old.op).effect == Effect::pure && !args.empty() ? fold(old.op, old.type, args) : nullptr;
        return folded != nullptr ? folded : copy_as(old, old.type, args);
    }

    Value make(Op op, Type type, Values args) {
        const Value folded = fold(op, type, args);
        return folded != nullptr ? folded : emit(op, type, args);
    }

    // Null where there is nothing to do, though `args` may have been put in their usual order.
    Value fold(Op op, Type type, Values& args) {
        if (op == Op::gt || op == Op::ge) return make(op == Op::gt ? Op::lt : Op::le, type, {args[1], args[0]});
        if (op == Op::select)
            return args[0]->is(1) || args[1] == args[2] ? args[1] : args[0]->is(0) ? args[2] : nullptr;
        if (op == Op::bit_cast && args[0]->op == Op::bit_cast) return bit_cast(args[0]->args[0], type);
        if (op == Op::rounded && (args[0]->op == Op::rounded || args[0]->op == Op::load || args[0]->op == Op::bit_cast))
            return args[0];
        if (op == Op::line) return whole_of(args);
        if (op == Op::buffer) return args[0]->op == Op::pointer ? args[0]->args[0] : nullptr;
        if (type.lanes != 1 || args[0]->type.lanes != 1 || op == Op::address || op == Op::shared_of) return nullptr;

        if (std::ranges::all_of(args, &Inst::is_constant)) {
            if (op == Op::assume_uniform) return args[0];
            if (const std::optional<u64> bits = evaluate(op, type.elem, args)) return constant(type, *bits);
        }
        if (op == Op::cast) return fold_cast(type, args[0]);
        if (op == Op::logical_not) return fold_not(args[0]);
        if (args.size() != 2) return nullptr;
        if (is_float(args[0]->type.elem)) return fold_float(op, args[0], args[1]);
        if (commutes(op) && args[0]->is_constant()) std::swap(args[0], args[1]);
        if (args[0] == args[1]) return fold_equal(op, args[0]);
        return args[1]->is_constant() ? fold_constant(op, args[0], args[1]) : fold_halves(op, args[0], args[1]);
    }

    // The line that these are the lanes of.
    static Value whole_of(const Values& lanes) {
        for (std::size_t i = 0; i < lanes.size(); ++i) {
            if (lanes[i]->op != Op::extract || lanes[i]->number != i || lanes[i]->args[0] != lanes[0]->args[0])
                return nullptr;
        }
        return lanes[0]->args[0]->type.lanes == std::ssize(lanes) ? lanes[0]->args[0] : nullptr;
    }

    Value fold_cast(Type type, Value value) {
        const Elem from = value->type.elem;
        if (type == from) return value;
        if (type == Elem::boolean) {
            const Value number = is_fp8(from) ? cast(value, Elem::f32) : value;
            return make(Op::ne, type, {number, like(number, 0)});
        }
        if (from == Elem::boolean) {
            return make(Op::select,
                        type,
                        {value, constant(type, is_int(type.elem) ? 1 : encode_float(1, type.elem)), constant(type, 0)});
        }
        if (value->op != Op::cast || !is_int(from) || !is_int(type.elem)) return nullptr;
        const Value first = value->args[0];
        const bool kept =
            is_int(first->type.elem) && (bits_of(from) >= type.bits() || (from == Elem::u16 && is_lone_half(first)));
        return kept && first->type.bits() >= type.bits() ? make(Op::cast, type, {first}) : nullptr;
    }

    Value fold_not(Value value) {
        if (value->op == Op::logical_not) return value->args[0];
        if (value->op == Op::eq || value->op == Op::ne)
            return make(value->op == Op::eq ? Op::ne : Op::eq, value->type, value->args);
        if ((value->op != Op::lt && value->op != Op::le) || !is_int(value->args[0]->type.elem)) return nullptr;
        return make(value->op == Op::lt ? Op::le : Op::lt, value->type, {value->args[1], value->args[0]});
    }

    // Dividing by a power of two is exactly a product.
    Value fold_float(Op op, Value a, Value b) {
        if (op != Op::div || !b->is_constant() || b->type.bits() < 32) return nullptr;
        int exponent = 0;
        const double divisor = decode_float(b->number, b->type.elem);
        if (std::abs(std::frexp(divisor, &exponent)) != 0.5 || std::abs(exponent) > 120) return nullptr;
        return apply(Op::mul, {a, like(b, encode_float(1 / divisor, b->type.elem))});
    }

    Value fold_equal(Op op, Value a) {
        switch (op) {
            case Op::bit_and:
            case Op::bit_or:
            case Op::min:
            case Op::max: return a;
            case Op::sub:
            case Op::bit_xor: return like(a, 0);
            case Op::eq:
            case Op::le: return truth(true);
            case Op::ne:
            case Op::lt: return truth(false);
            default: return nullptr;
        }
    }

    Value fold_constant(Op op, Value a, Value b) {
        const Type type = a->type;
        const bool power = is_int(type.elem) && b->integer() > 0 && std::has_single_bit(b->number);
        const bool plain_power = power && !is_signed(type.elem);
        if ((op == Op::add || op == Op::mul) && a->op == op && a->args[1]->is_constant()) {
            return make(op, type, {a->args[0], make(op, type, {a->args[1], b})});
        }
        switch (op) {
            case Op::add:
            case Op::sub:
            case Op::bit_xor:
            case Op::shl:
            case Op::shr:
            case Op::native_shr: return b->is(0) ? a : nullptr;
            case Op::native_shl: return b->is(0) ? a : fold_upper_half(a, b);
            case Op::mul: return b->is(0) ? b : b->is(1) ? a : nullptr;
            case Op::bit_and: return b->is(0) ? b : b->is(~0ULL) ? a : nullptr;
            case Op::bit_or: return b->is(0) ? a : b->is(~0ULL) ? b : nullptr;
            case Op::div:
            case Op::native_div:
                if (b->is(1)) return a;
                return plain_power
                           ? make(Op::native_shr, type, {a, like(a, static_cast<u64>(std::countr_zero(b->number)))})
                           : nullptr;
            case Op::rem:
            case Op::native_rem: return plain_power ? make(Op::bit_and, type, {a, like(a, b->number - 1)}) : nullptr;
            case Op::mod_floor: return power ? make(Op::bit_and, type, {a, like(a, b->number - 1)}) : nullptr;
            case Op::is_multiple_of:
                return power ? make(Op::eq, Elem::boolean, {make(Op::mod_floor, type, {a, b}), like(a, 0)}) : nullptr;
            default: return nullptr;
        }
    }

    // Moving a half of a word to the top, as widening a bf16 does.
    Value fold_upper_half(Value a, Value count) {
        if (a->type != Elem::u32 || !count->is(16)) return nullptr;
        if (a->op == Op::bit_and && a->args[1]->is(0xFFFF)) return make(Op::native_shl, a->type, {a->args[0], count});
        return a->op == Op::native_shr && a->args[1]->is(16)
                   ? make(Op::bit_and, a->type, {a->args[0], like(a, 0xFFFF'0000)})
                   : nullptr;
    }

    // Two floats that are narrowed and then joined take one instruction.
    Value fold_halves(Op op, Value low, Value high) {
        if (op != Op::bit_or || !is_lone_half(low) || !is_left_shift(high, 16)) return nullptr;
        const Value upper = high->args[0];
        return upper->op == low->op && is_lone_half(upper) ? emit(low->op, low->type, {low->args[0], upper->args[0]})
                                                           : nullptr;
    }
};

}  // namespace

Function fold_constants(const Function& function) { return Folder().run(function); }

}  // namespace cubex::detail::gen
