#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class AtomicWidener : public Rewriter {
    Value word(u64 bits) { return constant(Elem::u32, bits); }

    // The word around a place, and how many bits up in it the place lies. A buffer may begin halfway through a word.
    std::pair<Value, Value> word_around(const Inst& place) {
        const Value root = place.args[0];
        const Step step = Step::of(place);
        const Elem elem = root->op == Op::buffer ? Elem::u64 : Elem::u32;
        const Value halves = apply(Op::add,
                                   {apply(Op::mul, {cast(place.args[1], elem), constant(elem, step.stride / 2)}),
                                    constant(elem, step.offset / 2)});
        Value count = cast(halves, Elem::u32);
        if (root->op == Op::buffer) count = apply(Op::add, {count, apply(Op::shr, {address_low(root), word(1)})});
        const Value odd = apply(Op::bit_and, {count, word(1)});
        const Value first = apply(Op::sub, {halves, cast(odd, elem)});
        return {emit(Op::address, Elem::u32, {root, first, place.args[2]}, Step{2}.pack()),
                apply(Op::mul, {odd, word(16)})};
    }

    Value updated(Op op, Value old, const Values& args) {
        if (op == Op::atomic_compare_exchange) return apply(Op::select, {apply(Op::eq, {old, args[1]}), args[2], old});
        return is_among(op, OpGroup::atomic_move) ? args[1] : apply(join_of(op), {old, args[1]});
    }

    Value rewrite(const Inst& old) override {
        if (!is_atomic(old.op) || old.args[0]->type.bits() != 16) return copy(old);
        const Values args = args_of(old);
        const std::pair<Value, Value> around = word_around(*args[0]);
        const Value place = around.first;
        const Value shift = around.second;
        const auto bits_in = [&](Value whole) { return cast(apply(Op::shr, {whole, shift}), Elem::u16); };

        const Value seen = variable(emit(Op::atomic_load, Elem::u32, {place}));
        if (old.op != Op::atomic_load) {
            inside(emit(Op::loop, {})->regions[0], [&] {
                const Value expected = load(seen);
                const Value before = bits_in(expected);
                const Value after = bit_cast(updated(old.op, bit_cast(before, args[0]->type), args), Elem::u16);
                const Value change = apply(Op::shl, {cast(apply(Op::bit_xor, {before, after}), Elem::u32), shift});
                // Out of bounds it gives zero, as the load did, and so ends the loop.
                const Value found = emit(Op::atomic_compare_exchange,
                                         Elem::u32,
                                         {place, expected, apply(Op::bit_xor, {expected, change})});
                // SwiftShader loses what an atomic gave a unit that leaves the loop before its neighbours.
                if_(apply(Op::eq, {found, expected}), [&] { emit(Op::break_, {}); });
                store(seen, found);
            });
        }
        return old.op == Op::atomic_store ? nullptr : bit_cast(bits_in(load(seen)), old.type);
    }
};

}  // namespace

Function widen_atomics(const Function& function) { return AtomicWidener().run(function); }

}  // namespace cubex::detail::gen
