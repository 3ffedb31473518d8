// Loops. A range becomes a count, so that no index can wrap around and every target sees one kind of loop.
#include "ir/read/reader.hpp"

namespace cubex::detail::gen {

void Reader::read_for(const Tree& tree) {
    const Tree& range = tree.args[tree.args.size() - 2];
    const Sort sort = range.type->sort;
    const Elem elem = resolve(sort.elem);
    const bool inclusive = (range.number & range_is_inclusive) != 0;
    const std::vector<Operand> limits = read_values(range.args);
    const Value begin = limits.size() == 1 ? constant(elem, 0) : convert(limits[0], sort);
    const Value end = convert(limits[limits.size() == 1 ? 0 : 1], sort);

    // Distances are unsigned, and an inclusive range may have one more index than its type can count.
    const Elem distance = unsigned_of(bits_of(elem));
    const Elem counter = bits_of(elem) == 64 || (inclusive && bits_of(elem) == 32) ? Elem::u64 : Elem::u32;
    Value step = constant(elem, 1);
    Value down = truth(false);
    if (limits.size() == 3 && limits[2].kind == Operand::Kind::literal) {
        const Sort literal = limits[2].form.sort;
        if (literal.magnitude == 0 || literal.magnitude > mask_of(elem))
            throw UserError("the step of a range must fit its type, and not be 0", source);
        step = constant(elem, literal.negative ? 0 - literal.magnitude : literal.magnitude);
        down = truth(literal.negative);
    } else if (limits.size() == 3) {
        step = convert(limits[2], sort);
        if (is_signed(elem)) down = apply(Op::lt, {step, like(step, 0)});
    }
    const auto choose = [&](Value if_down, Value if_up) { return apply(Op::select, {down, if_down, if_up}); };
    const Value stride = cast(choose(apply(Op::neg, {step}), step), distance);
    const Value low = choose(end, begin);
    const Value high = choose(begin, end);

    Value count = cast(apply(Op::sub, {high, low}), distance);
    Value last = nullptr;  // the number of the last turn
    if (!inclusive && step->is(1) && down->is(0)) {
        // This case is common and cheap, and NVIDIA's driver 580 miscompiles its general form in 64 bits.
        if (!begin->is(0) || is_signed(elem))
            count = cast(apply(Op::sub, {apply(Op::max, {end, begin}), begin}), distance);
    } else {
        const Value reach = inclusive ? count : apply(Op::sub, {count, like(count, 1)});
        last = cast(apply(Op::div, {reach, stride}), counter);
        // No loop lasts 2^64 turns, so the one that cannot be counted is never missed.
        const Value counted = inclusive && bits_of(elem) == 64 ? apply(Op::min, {last, like(last, ~1ULL)}) : last;
        const Value steps = apply(Op::add, {counted, like(counted, 1)});
        const Value runs =
            both(apply(inclusive ? Op::le : Op::lt, {low, high}), apply(Op::ne, {stride, like(stride, 0)}));
        count = apply(Op::select, {runs, steps, like(steps, 0)});
    }
    count = limit_turns(range, cast(count, counter));

    const std::optional<Operand> gate = open_gate(tree);
    Inst* loop =
        emit(tree.op, counter, {count}, is_deriving_ ? range.number >> most_turns_shift << most_turns_shift : 0);
    inside(loop->regions[0], [&] {
        const Override within(loops_, loops_ + 1);
        const Override gated(gate_, gate ? gate : gate_);
        const Override owning(owns_gate_, gate.has_value());
        if (gate) poll_gate(loop);
        Value turn = loop;
        if ((range.number & range_is_reversed) != 0)
            turn = apply(Op::sub, {last != nullptr ? last : apply(Op::sub, {count, like(count, 1)}), turn});
        turn = cast(turn, elem);
        const Value index = !is_signed(elem) && down->is(0) ? unwrapped(Op::add, begin, unwrapped(Op::mul, turn, step))
                                                            : apply(Op::add, {begin, apply(Op::mul, {turn, step})});
        if (down->is_constant()) {
            const Op before_end = inclusive ? Op::le : Op::lt;
            assume(down->is(1) ? before_end : Op::le, low, index);
            assume(down->is(1) ? Op::le : before_end, index, high);
        }
        const Scope scope(*this);
        bind_index(is_binder(tree) ? nullptr : tree.args.data(), tree.number, number(sort, index));
        read_for_effect(tree.args.back());
    });
    if (gate) require_no_host_state(*loop);
}

void Reader::read_loop(const Tree& tree) {
    inside(emit(Op::loop, {})->regions[0], [&] {
        const Override within(loops_, loops_ + 1);
        const Override owning(owns_gate_, false);
        if (tree.op == Op::while_)
            if_(apply(Op::logical_not, {read_as(tree.args[0], Elem::boolean)}), [&] { emit(Op::break_, {}); });
        read_for_effect(tree.args.back());
    });
}

}  // namespace cubex::detail::gen
