#include "passes/gradients/tape.hpp"

#include "ir/errors.hpp"
#include "ir/text.hpp"

namespace cubex::detail::gen::gradients {
namespace {

constexpr u64 most_tape_bytes = 128 << 10;

// The texts that tell a tape from another local array.
constexpr const char* bounded_tape = "tape";
constexpr const char* unbounded_tape = "unbounded tape";

}  // namespace

std::optional<u64> most_turns(const Inst& loop) {
    if (loop.op == Op::loop) return {};
    if (loop.args[0]->is_constant()) return loop.args[0]->number;
    const u64 most = loop.number >> most_turns_shift;
    return most != 0 ? std::optional(most) : std::nullopt;
}

Turns Turns::within(Builder& out, const Inst& inner, Value turn) const {
    const std::optional<u64> most = most_turns(inner);
    const u64 each = std::min(most.value_or(1), most_tape_bytes + 1);
    turn = out.cast(turn, Elem::u32);
    if (index != nullptr) turn = out.apply(Op::add, {out.apply(Op::mul, {index, out.like(index, each)}), turn});
    return {turn, std::min(count * each, most_tape_bytes + 1), &inner, most ? unbounded : &inner};
}

Value declare_tape(Builder& out, Type type, const Turns& turns) {
    if (turns.loop == nullptr) return out.variable(out.constant(type, 0));
    const Override at(out.source, (turns.unbounded != nullptr ? turns.unbounded : turns.loop)->source);
    const u64 scalars = turns.count * static_cast<u64>(std::max(type.lanes, 1));
    return out.emit(Op::local,
                    type.is_tile() ? type : type.elem,
                    {out.constant(Elem::u32, scalars)},
                    0,
                    intern(turns.unbounded != nullptr ? unbounded_tape : bounded_tape));
}

Value place_on_tape(Builder& out, Value tape, Type type, const Turns& turns) {
    return tape->op == Op::var ? tape : out.address(type, tape, turns.index, {type.bytes()});
}

void check_tapes(const Function& function) {
    u64 bytes = 0;
    walk(function.body, [&](const Inst& inst) {
        if (inst.op != Op::local || inst.text == nullptr) return;
        const auto refuse = [&](const auto&... why) {
            throw UserError(concat("the gradient needs what each turn of this loop leaves, ", why...), inst.source);
        };
        if (inst.text == intern(unbounded_tape))
            refuse(
                "and nothing limits its turns: write for_(i, at_most<n>(range(...)), ...), with break_ to end early");
        if (is_tape_of_tiles(inst)) refuse("and those are too many tiles: give the loop a rule by with_gradient");
        bytes += inst.args[0]->number * inst.type.bytes();
        if (bytes > most_tape_bytes)
            refuse("and a unit would keep more than ",
                   most_tape_bytes,
                   " bytes: take fewer turns at a time, or use jvp");
    });
}

}  // namespace cubex::detail::gen::gradients
