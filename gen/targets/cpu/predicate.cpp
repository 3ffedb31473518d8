// Where units part around a plane operation, all of them take every path, and a flag says in which it has any effect.
#include "ir/builder.hpp"
#include "passes/analyse/uniformity.hpp"
#include "passes/lower/remove_jumps.hpp"
#include "targets/cpu/passes.hpp"

namespace cubex::detail::gen::cpu {
namespace {

class Predicator : public Rewriter {
public:
    Predicator(const Function& old, const Kernel& kernel, const Target& target) : uniformity_(old, kernel, target) {}

private:
    Value masked(const Inst& old) {
        if (old.op == Op::var) return variable(constant(old.type, 0));
        const bool reads_variable = old.op == Op::load && old.args[0]->op == Op::var;
        if (reads_variable || is_always_defined(old) || info(old.op).effect == Effect::declares) return copy(old);

        const Value result =
            old.type.elem != Elem::none && old.regions.empty() ? variable(constant(old.type, 0)) : nullptr;
        if_(active_, [&] {
            const Override within(active_, truth(true));
            const Value value = copy(old);
            if (result != nullptr) store(result, value);
        });
        return result != nullptr ? load(result) : nullptr;
    }

    void flatten_branch(const Inst& old) {
        const Value condition = get(old.args[0]);
        const Value arms[] = {both(active_, condition), both(active_, apply(Op::logical_not, {condition}))};
        for (std::size_t arm = 0; arm < 2; ++arm) {
            const Override narrowed(active_, arms[arm]);
            rewrite_block(old.regions[arm]);
        }
    }

    // Its only jump is a last `if_(flag) break_`.
    void flatten_loop(const Inst& old) {
        const Value staying = variable(active_);
        const Value turns = old.op == Op::for_ ? variable(constant(old.type, 0)) : nullptr;
        inside(emit(Op::loop, {})->regions[0], [&] {
            Value stays = load(staying);
            if (turns != nullptr) {
                const Value turn = load(turns);
                set(old, turn);
                store(turns, apply(Op::add, {turn, like(turn, 1)}));
                stays = both(stays, apply(Op::lt, {turn, get(old.args[0])}));
            }
            const Value any = emit(Op::warp_reduce, Elem::boolean, {stays, truth(true)}, over_cube);
            if_(apply(Op::logical_not, {apply(Op::assume_uniform, {any})}), [&] { emit(Op::break_, {}); });

            Block body = old.regions[0];
            const Inst* exit =
                body.back()->op == Op::if_ && ends_in_jump(body.back()->regions[0]) ? body.back() : nullptr;
            if (exit != nullptr) body.pop_back();
            const Override narrowed(active_, stays);
            rewrite_block(body);
            store(staying, exit != nullptr ? both(stays, apply(Op::logical_not, {get(exit->args[0])})) : stays);
        });
    }

    Value rewrite(const Inst& old) override {
        if (old.op == Op::sync_cube || old.op == Op::sync_plane) return emit(Op::sync_cube, {});
        if (old.op == Op::warp_reduce) return copy(old);
        if (is_meeting(old)) {
            Values args = args_of(old);
            args.push_back(active_);
            return emit(is_shuffle(old.op) ? Op::warp_shuffle : Op::warp_reduce,
                        old.type,
                        args,
                        static_cast<u64>(old.op));
        }
        const bool whole = active_->is(1);
        if (!holds_any(old, is_meeting)) return whole ? copy(old) : masked(old);
        if (whole && uniformity_.of(&old) == Varies::by_cube) return copy(old);
        old.op == Op::if_ ? flatten_branch(old) : flatten_loop(old);
        return nullptr;
    }

    Uniformity uniformity_;
    Value active_ = truth(true);
};

}  // namespace

Function predicate(const Function& function, const Kernel& kernel, const Target& target) {
    std::map<const Inst*, bool> meets;
    const Function structured = remove_jumps(function, [&](const Inst* left) {
        if (!meets.contains(left)) meets[left] = holds_any(*left, is_meeting);
        return meets[left];
    });
    return Predicator(structured, kernel, target).run(structured);
}

}  // namespace cubex::detail::gen::cpu
