// A loop of steps that the device may leave. It has a gate, a word in scratch memory, that every kernel launched in the
// loop reads first. break_unless launches a kernel that may close it. The host queues turns without knowing, and looks
// at the gate only now and then.
#include <cubex/ir/types.hpp>
#include <set>

#include "ir/read/reader.hpp"

namespace cubex::detail::gen {
namespace {

constexpr u64 turns_between_polls = 64;

// The first that belongs to the loop of which this is a part.
const Tree* find_break_unless(const Tree& tree) {
    if (tree.op == Op::break_unless) return &tree;
    if (is_loop(tree.op) || is_among(tree.op, Op::while_, Op::launch)) return nullptr;
    for (const Tree& part : tree.args) {
        if (const Tree* found = find_break_unless(part)) return found;
    }
    return nullptr;
}

bool returns(const Block& block) {
    return std::ranges::any_of(block, [](Value inst) {
        return inst->op == Op::return_ || (inst->op != Op::call && std::ranges::any_of(inst->regions, returns));
    });
}

}  // namespace

Parameter gate_parameter() {
    return {"cubex_gate", &type_info<Memory<u32, Layout::buffer, 1, Access::read>>, false, 0, 0, sizeof(u32)};
}

// It is open unless that of a loop around it is closed.
std::optional<Operand> Reader::open_gate(const Tree& loop) {
    const bool may_have_one = kernel_.geometry == Geometry::steps && loop.op == Op::for_;
    const Tree* const breaking = may_have_one ? find_break_unless(loop.args.back()) : nullptr;
    if (breaking == nullptr) return {};
    Operand gate = scratch_of(type_info<u32>, size_constant(1));
    set_gate(*breaking, gate, gate_ ? *gate_ : scratch_of(type_info<u32>, size_constant(0)), true);
    return gate;
}

void Reader::set_gate(const Tree& breaking, const Operand& gate, const Operand& from, bool is_first) {
    const Override always(gate_, std::nullopt);
    launch(breaking.args[0], {gate, from, number(number_sort(Elem::boolean), truth(is_first))}, {});
}

void Reader::poll_gate(Value turn) {
    const Value is_due =
        both(apply(Op::ne, {turn, like(turn, 0)}), apply(Op::is_multiple_of, {turn, like(turn, turns_between_polls)}));
    if_(is_due, [&] {
        if_(emit(Op::break_unless, Elem::boolean, {gate_.value().cells[0].root}), [&] { emit(Op::break_, {}); });
    });
}

void Reader::read_break_unless(const Tree& tree) {
    require(kernel_.geometry == Geometry::steps, "break_unless stands only in steps; a kernel has if_ and break_");
    require(owns_gate_ && loops_ != 0,
            "break_unless must be in a for_ of its own fn, whose range gives the most turns");
    const Operand going = read_argument(tree.args[1]);
    require(going.kind == Operand::Kind::memory && going.form.sort == number_sort(Elem::u32) && going.shape.empty() &&
                !going.is_list,
            "break_unless takes a buffer of u32, scratch or a slice, whose first element the device reads");
    set_gate(tree, Operand(gate_.value()), going, false);
}

// The host may run more turns than the device does, which must not show.
void Reader::require_no_host_state(const Inst& loop) const {
    const Block& body = loop.regions[0];
    require(!returns(body) && !contains(body, Op::terminate_),
            "a loop that has a break_unless cannot return: the host does not know which turns the device takes");
    std::set<Value> own;
    walk(body, [&](const Inst& inst) {
        if (info(inst.op).effect == Effect::declares) own.insert(&inst);
        if (inst.op != Op::store || own.contains(root_of(inst.args[0]))) return;
        throw UserError(
            "a loop that has a break_unless cannot assign a variable from outside it, since the host does not know "
            "which turns the device takes: work the value out from the loop's index",
            inst.source);
    });
}

}  // namespace cubex::detail::gen
