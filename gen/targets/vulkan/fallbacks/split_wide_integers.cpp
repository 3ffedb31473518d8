// A device may have no 64-bit integers. Kernels use them for addresses and inside functions such as sin, even where
// their users wrote none.
#include <algorithm>

#include "ir/builder.hpp"
#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

bool is_wide(Type type) { return is_int(type.elem) && type.bits() == 64; }
bool touches_wide(const Inst& inst) {
    return is_wide(inst.type) || std::ranges::any_of(inst.args, [](Value arg) { return is_wide(arg->type); });
}
Type as_words(Type type) { return is_wide(type) ? Type{Elem::u32, 2 * type.lanes} : type; }

class IntegerSplitter : public Rewriter {
    struct Halves {
        Value low;
        Value high;
    };

    Value word(u64 bits) { return constant(Elem::u32, bits); }
    Value op(Op which, Value a, Value b) { return apply(which, {a, b}); }
    Value choose(Value condition, Value a, Value b) { return apply(Op::select, {condition, a, b}); }
    Value count(Value condition) { return choose(condition, word(1), word(0)); }
    Value join(Halves halves) { return line({halves.low, halves.high}); }
    Halves split(Value pair, int lane = 0) { return {extract(pair, 2 * lane), extract(pair, 2 * lane + 1)}; }
    Value shift_right(Value bits, Value by, bool keeps_sign) {
        const Elem elem = keeps_sign ? Elem::i32 : Elem::u32;
        return cast(op(Op::native_shr, cast(bits, elem), cast(by, elem)), Elem::u32);
    }

    Value get(Value old) override {
        if (!old->is_constant() || !is_wide(old->type)) return Rewriter::get(old);
        return join({word(old->number), word(old->number >> 32)});
    }

    Halves add(Halves a, Halves b) {
        const Value low = op(Op::add, a.low, b.low);
        const Value carry = count(op(Op::lt, low, a.low));
        return {low, op(Op::add, op(Op::add, a.high, b.high), carry)};
    }

    Halves subtract(Halves a, Halves b) {
        const Value borrow = count(op(Op::lt, a.low, b.low));
        return {op(Op::sub, a.low, b.low), op(Op::sub, op(Op::sub, a.high, b.high), borrow)};
    }

    Halves multiply(Halves a, Halves b) {
        const Value first = op(Op::mul, a.low, b.high);
        const Value across = op(Op::add, first, op(Op::mul, a.high, b.low));
        return {op(Op::mul, a.low, b.low), op(Op::add, op(Op::mul_hi, a.low, b.low), across)};
    }

    // What crosses between the halves is shifted twice, since a shift by 32 means nothing.
    Halves shift(bool is_left, Halves a, Value by, bool keeps_sign) {
        const Value near = op(Op::bit_and, by, word(31));
        const Value is_far = op(Op::lt, word(31), by);
        const Op toward = is_left ? Op::native_shl : Op::native_shr;
        const Op back = is_left ? Op::native_shr : Op::native_shl;
        const Value giver = is_left ? a.low : a.high;
        const Value given = is_left ? op(toward, giver, near) : shift_right(giver, near, keeps_sign);
        const Value once = op(back, giver, word(1));
        const Value crossing = op(back, once, op(Op::sub, word(31), near));
        const Value taken = op(Op::bit_or, op(toward, is_left ? a.high : a.low, near), crossing);
        const Value emptied = choose(is_far, keeps_sign ? shift_right(giver, word(31), true) : word(0), given);
        const Value filled = choose(is_far, given, taken);
        return is_left ? Halves{emptied, filled} : Halves{filled, emptied};
    }

    Value compare(Op which, Halves a, Halves b, bool has_sign) {
        const Value lows = op(which, a.low, b.low);
        if (which == Op::eq || which == Op::ne)
            return op(which == Op::eq ? Op::bit_and : Op::bit_or, lows, op(which, a.high, b.high));
        const Elem elem = has_sign ? Elem::i32 : Elem::u32;
        const Value first = cast(a.high, elem);
        const Value highs = op(Op::lt, first, cast(b.high, elem));
        return choose(op(Op::eq, a.high, b.high), lows, highs);
    }

    Halves pick(Value condition, Halves a, Halves b) {
        return {choose(condition, a.low, b.low), choose(condition, a.high, b.high)};
    }

    Value convert(const Inst& old) {
        const Type from = old.args[0]->type;
        const Value value = get(old.args[0]);
        if (is_wide(from)) return is_wide(old.type) ? value : cast(extract(value, 0), old.type.elem);
        const Value low = cast(value, Elem::u32);
        return join({low, is_signed(from.elem) ? shift_right(low, word(31), true) : word(0)});
    }

    // The count goes up before the body, which may continue.
    void count_turns(const Inst& old) {
        const Halves end = split(get(old.args[0]));
        const Value counter = variable(join({word(0), word(0)}));
        inside(emit(Op::loop, {})->regions[0], [&] {
            set(old, load(counter));
            const Halves turn = split(get(&old));
            if_(compare(Op::eq, turn, end, false), [&] { emit(Op::break_, {}); });
            store(counter, join(add(turn, {word(1), word(0)})));
            rewrite_block(old.regions[0]);
        });
    }

    // A table holds only scalars.
    Value table(const Inst& old) {
        Values words;
        for (const Value entry : old.args) words.insert(words.end(), {word(entry->number), word(entry->number >> 32)});
        return remake(old, Elem::u32, words);
    }

    Value look_up(const Inst& place) {
        const Value array = get(place.args[0]);
        const Value first = op(Op::mul, get(place.args[1]), word(2));
        return join({load(address(Elem::u32, array, first, {4})),
                     load(address(Elem::u32, array, op(Op::add, first, word(1)), {4}))});
    }

    Value arithmetic(const Inst& old) {
        const Halves a = split(get(old.args.front()));
        const Halves b = split(get(old.args.back()));
        const bool has_sign = is_signed(old.args[0]->type.elem);
        switch (old.op) {
            case Op::add: return join(add(a, b));
            case Op::sub: return join(subtract(a, b));
            case Op::neg: return join(subtract({word(0), word(0)}, a));
            case Op::mul: return join(multiply(a, b));
            case Op::bit_not: return join({apply(old.op, {a.low}), apply(old.op, {a.high})});
            case Op::bit_and:
            case Op::bit_or:
            case Op::bit_xor: return join({op(old.op, a.low, b.low), op(old.op, a.high, b.high)});
            case Op::native_shl: return join(shift(true, a, b.low, false));
            case Op::native_shr: return join(shift(false, a, b.low, has_sign));
            case Op::min: return join(pick(compare(Op::lt, a, b, has_sign), a, b));
            case Op::max: return join(pick(compare(Op::lt, a, b, has_sign), b, a));
            case Op::eq:
            case Op::ne:
            case Op::lt:
            case Op::le: return compare(old.op, a, b, has_sign);
            default: throw InternalError(concat(info(old.op).name, " of 64 bits cannot be split"));
        }
    }

    Value rewrite(const Inst& old) override {
        if (!touches_wide(old)) return copy(old);
        const bool reads_table = !old.args.empty() && root_of(old.args[0])->op == Op::table;
        if (reads_table) return old.op == Op::load ? look_up(*old.args[0]) : nullptr;
        switch (old.op) {
            case Op::table: return table(old);
            case Op::for_: count_turns(old); return nullptr;
            case Op::cast:
            case Op::bit_cast: return convert(old);
            case Op::extract: return join(split(get(old.args[0]), static_cast<int>(old.number)));
            case Op::select: return join(pick(get(old.args[0]), split(get(old.args[1])), split(get(old.args[2]))));
            case Op::line: {
                Values words;
                for (const Value pair : args_of(old)) words.insert(words.end(), {extract(pair, 0), extract(pair, 1)});
                return line(words);
            }
            case Op::local:
            case Op::shared: {
                const Value length = old.args[0];
                return remake(old, as_words(old.type), {is_wide(length->type) ? word(length->number) : get(length)});
            }
            case Op::argument:
            case Op::buffer:
            case Op::pointer:
            case Op::var:
            case Op::address:
            case Op::load:
            case Op::store: return remake(old, as_words(old.type), args_of(old));
            default: return arithmetic(old);
        }
    }
};

}  // namespace

bool is_hard_to_split(const Inst& inst) {
    const bool converts =
        is_among(inst.op, Op::cast, Op::native_cast) && is_float(inst.type.elem) != is_float(inst.args[0]->type.elem);
    return touches_wide(inst) &&
           (converts || is_among(inst.op, Op::native_div, Op::native_rem, OpGroup::reduction, OpGroup::scan));
}

Function split_wide_integers(const Function& function) { return IntegerSplitter().run(function); }

}  // namespace cubex::detail::gen::vulkan
