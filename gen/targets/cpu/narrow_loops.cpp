#include <algorithm>
#include <bit>

#include "ir/builder.hpp"
#include "targets/cpu/passes.hpp"

namespace cubex::detail::gen::cpu {
namespace {

// The turns `first`, and every `step`th after it, that are under `end`. That may be null.
struct Turns {
    u64 first = 0;
    u64 step = 1;
    Value end = nullptr;
};

class Narrower : public Rewriter {
    [[nodiscard]] bool is_defined(Value old) const { return old->is_constant() || values_[old->id] != nullptr; }

    // Those outside which the condition is false.
    [[nodiscard]] std::optional<Turns> turns_for(const Inst& loop, Value condition) const {
        const Values& args = condition->args;
        if (condition->op == Op::bit_and) {
            const std::optional<Turns> left = turns_for(loop, args[0]);
            return left ? left : turns_for(loop, args[1]);
        }
        if (condition->op == Op::lt && args[0] == &loop && args[1] != &loop && is_defined(args[1]))
            return Turns{.end = args[1]};
        if (condition->op != Op::eq || !args[1]->is_constant() || !loop.args[0]->is_constant()) return {};
        const u64 count = loop.args[0]->number;
        if (args[0] == &loop) return Turns{args[1]->number, count};
        const Inst& left = *args[0];
        if (left.op != Op::bit_and || left.args[0] != &loop || !left.args[1]->is_constant()) return {};
        const u64 step = left.args[1]->number + 1;
        return std::has_single_bit(step) && step >= 16 ? std::optional(Turns{args[1]->number, step}) : std::nullopt;
    }

    Value rewrite(const Inst& old) override {
        if (old.op != Op::for_ || old.number != independent_turns || old.regions[0].empty()) return copy(old);
        const Block& body = old.regions[0];
        const Inst& branch = *body.back();
        const auto does_nothing = [](Value inst) {
            return info(inst->op).effect == Effect::pure || info(inst->op).effect == Effect::reads;
        };
        if (branch.op != Op::if_ || !branch.regions[1].empty() ||
            !std::all_of(body.begin(), body.end() - 1, does_nothing))
            return copy(old);
        const std::optional<Turns> turns = turns_for(old, branch.args[0]);
        if (!turns) return copy(old);
        if (turns->end != nullptr) return copy_as(old, old.type, {apply(Op::min, {get(old.args[0]), get(turns->end)})});

        const u64 left = old.args[0]->number - std::min(old.args[0]->number, turns->first);
        const u64 count = (left + turns->step - 1) / turns->step;
        Inst* loop = emit(Op::for_, old.type, {constant(old.type, count)});
        inside(loop->regions[0], [&] {
            set(old, apply(Op::add, {apply(Op::mul, {loop, like(loop, turns->step)}), like(loop, turns->first)}));
            rewrite_block(body);
        });
        return nullptr;
    }
};

}  // namespace

Function narrow_loops(const Function& function) { return Narrower().run(function); }

}  // namespace cubex::detail::gen::cpu
