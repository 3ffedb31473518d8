// A loop that one unit runs alone, as over a row of a sparse matrix, would check an index in every turn. Its first and
// last turns tell for all.
#include <set>

#include "ir/builder.hpp"
#include "targets/cpu/passes.hpp"

namespace cubex::detail::gen::cpu {
namespace {

// Of a loop that is worth a second copy, in instructions.
constexpr std::size_t longest_body = 80;

class CheckHoister : public Rewriter {
    [[nodiscard]] bool is_outside(Value old) const { return old->is_constant() || values_[old->id] != nullptr; }

    // Whether it is the same in every turn, and may be worked out before the first.
    [[nodiscard]] bool is_fixed(const Block& body, Value old) const {
        if (is_outside(old)) return true;
        if (std::ranges::count(body, old) == 0) return false;
        const auto changes_it = [&](const Inst& inst) {
            return inst.op == Op::store && root_of(inst.args[0]) == root_of(old->args[0]);
        };
        const bool is_kept =
            old->op == Op::load && root_of(old->args[0])->op == Op::local && !contains(body, changes_it);
        return (is_kept || is_always_defined(*old)) &&
               std::ranges::all_of(old->args, [&](Value arg) { return is_fixed(body, arg); });
    }

    Value hoisted(Value old) {
        if (is_outside(old)) return get(old);
        Values args;
        for (const Value arg : old->args) args.push_back(hoisted(arg));
        return remake(*old, old->type, args);
    }

    // True only if `index < length` in every turn. Null if there is no telling.
    Value in_every_turn(const Inst& loop, const Inst& check) {
        const Block& body = loop.regions[0];
        if (check.op != Op::lt || check.args[0]->type != loop.type || !is_fixed(body, check.args[1])) return nullptr;
        const Inst& index = *check.args[0];
        const bool is_sum = index.op == Op::add && std::ranges::count(index.args, &loop) == 1;
        const Value start = is_sum ? index.args[index.args[0] == &loop ? 1 : 0] : nullptr;
        if (is_sum ? !is_fixed(body, start) : &index != &loop) return nullptr;
        const Value length = hoisted(check.args[1]);
        const Value first = is_sum ? hoisted(start) : like(length, 0);
        return apply(Op::le, {get(loop.args[0]), apply(Op::sub, {apply(Op::max, {length, first}), first})});
    }

    Value rewrite(const Inst& old) override {
        if (passed_.contains(&old)) return truth(true);
        const Override within(is_in_vectors_, is_in_vectors_ || (old.op == Op::for_ && old.number == by_vectors));
        if (old.op != Op::for_ || old.number != 0 || is_in_vectors_ || old.args[0]->is_constant() ||
            is_signed(old.type.elem))
            return copy(old);
        std::size_t size = 0;
        walk(old.regions[0], [&](const Inst& inst) { size += is_loop(inst.op) ? longest_body : 1; });
        if (size > longest_body) return copy(old);

        std::set<Value> checks;
        Value all = truth(true);
        for (const Inst* inst : old.regions[0]) {
            if (const Value holds = in_every_turn(old, *inst)) {
                checks.insert(inst);
                all = both(all, holds);
            }
        }
        if (checks.empty()) return copy(old);
        Inst* branch = if_(all, [&] {
            const Override granted(passed_, checks);
            copy(old);
        });
        branch->number = guards_access;
        inside(branch->regions[1], [&] { copy(old); });
        return nullptr;
    }

    std::set<Value> passed_;
    bool is_in_vectors_ = false;
};

}  // namespace

Function hoist_checks(const Function& function) { return CheckHoister().run(function); }

}  // namespace cubex::detail::gen::cpu
