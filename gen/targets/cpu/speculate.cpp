// A compiler vectorises a loop over units well only if it is straight, and its addresses step evenly. In most cubes
// that is what happens, and the cube can tell beforehand.
#include <algorithm>

#include "passes/analyse/uniformity.hpp"
#include "passes/lower/remove_jumps.hpp"
#include "targets/cpu/passes.hpp"
#include "targets/cpu/spans.hpp"

namespace cubex::detail::gen::cpu {
namespace {

constexpr int free_instructions = 600;
constexpr int instructions_per_guess = 24;

// Accesses outside loops, and then instructions. The heavier arm of a branch is taken to be the usual one.
std::pair<int, int> weight(const Block& block) {
    std::pair<int, int> sum;
    for (const Inst* inst : block) {
        sum = {sum.first + (inst->op == Op::address ? 1 : 0), sum.second + 1};
        for (const Block& region : inst->regions) {
            const auto [accesses, instructions] = weight(region);
            sum = {sum.first + (is_loop(inst->op) ? 0 : accesses), sum.second + instructions};
        }
    }
    return sum;
}

class Speculator : public Rewriter {
public:
    Speculator(const Function& old, const Kernel& kernel, const Target& target)
        : uniformity_(old, kernel, target), cube_(kernel.cube) {}

private:
    // What a block's quick form takes for granted: an arm of a branch, or that an address is exact.
    using Guesses = std::map<const Inst*, std::size_t>;

    Spans spans() {
        return {*this, cube_, [this](Value old) -> Value {
                    if (old->is_constant()) return get(old);
                    return uniformity_.of(old) == Varies::by_cube || std::ranges::count(peeled_, old) != 0
                               ? values_[old->id]
                               : nullptr;
                }};
    }

    void collect(const Block& old, Spans& facts, Value& all, Guesses& guesses, Guesses& proofs) {
        const bool has_loop = std::ranges::any_of(old, [](const Inst* inst) { return is_loop(inst->op); });
        for (const Inst* inst : old) {
            Value holds = nullptr;
            std::size_t arm = 0;
            if (inst->op == Op::address && facts.common(inst->args[1]) == nullptr) {
                if (const std::optional<Span> span = facts.of(inst->args[1])) holds = span->valid;
            } else if (inst->op == Op::if_ &&
                       (facts.common(inst->args[0]) == nullptr || (inst->number == guards_access && !has_loop))) {
                // A guard that the cube shares may well fail, as for an empty buffer. That must not slow a loop beside
                // it.
                arm = weight(inst->regions[1]) > weight(inst->regions[0]) ? 1 : 0;
                holds = facts.in_all(inst->args[0], arm == 0);
            }
            if (holds == nullptr || holds->is(0) || (!holds->is(1) && !may_guess_)) continue;
            all = facts.both(all, holds);
            guesses[inst] = arm;
            if (holds->is(1)) proofs[inst] = arm;
            if (inst->op == Op::if_) collect(inst->regions[arm], facts, all, guesses, proofs);
        }
    }

    void rewrite_with(const Block& old, const Guesses& guesses) {
        const Override granted(guesses_, &guesses);
        Rewriter::rewrite_block(old);
        walk(old, [&](const Inst& inst) { set(inst, nullptr); });
    }

    void rewrite_block(const Block& old) override {
        Guesses guesses;
        Guesses proofs;
        Value all = truth(true);
        Spans facts = spans();
        const Override learnt(facts_, &facts);
        collect(old, facts, all, guesses, proofs);
        if (all->is(1)) return rewrite_with(old, guesses);
        // A second copy doubles the compiler's work, which a few checks in much arithmetic do not repay.
        if (weight(old).second > free_instructions + instructions_per_guess * std::ssize(guesses))
            return rewrite_with(old, proofs);

        Inst* branch = if_(all, [&] { rewrite_with(old, guesses); });
        const Override failed(may_guess_, false);
        inside(branch->regions[1], [&] { rewrite_with(old, proofs); });
    }

    Value exact(Value old) {
        if (facts_->is_derived(old) && old->op == Op::cast) return exact(old->args[0]);
        if (!facts_->is_derived(old) || !is_among(old->op, OpGroup::polynomial)) return cast(get(old), Elem::u64);
        return apply(old->op, {exact(old->args[0]), exact(old->args[1])});
    }

    void peel(const Inst& old, const Span& count) {
        const Value least = cast(apply(Op::select, {count.valid, count.low, like(count.low, 0)}), old.type.elem);
        inside(remake(old, old.type, {least})->regions[0], [&] { with_index(old); });

        const Override parted(may_guess_, false);
        if_(apply(Op::logical_not, {both(count.valid, apply(Op::eq, {count.low, count.high}))}), [&] {
            const Value own = get(old.args[0]);
            const Value most = emit(Op::warp_reduce, old.type, {own, truth(true)}, over_cube);
            Inst* rest = emit(Op::for_, old.type, {apply(Op::sub, {apply(Op::assume_uniform, {most}), least})});
            inside(rest->regions[0], [&] {
                set(old, apply(Op::add, {rest, least}));
                if_(apply(Op::lt, {get(&old), own}), [&] { with_index(old); });
            });
        });
    }

    void with_index(const Inst& loop) {
        peeled_.push_back(&loop);
        rewrite_block(loop.regions[0]);
        peeled_.pop_back();
    }

    Value rewrite(const Inst& old) override {
        if (const auto guess = guesses_->find(&old); guess != guesses_->end()) {
            if (old.op == Op::address)
                return copy_as(old, old.type, {get(old.args[0]), exact(old.args[1]), truth(true)});
            Rewriter::rewrite_block(old.regions[guess->second]);
            return nullptr;
        }
        if (old.regions.empty() || uniformity_.of(&old) == Varies::by_cube) return copy(old);

        const auto jumps = [](const Inst& inst) { return info(inst.op).effect == Effect::jumps; };
        if (may_guess_ && old.op == Op::for_ && !holds_any(old, jumps)) {
            if (const std::optional<Span> count = spans().of(old.args[0]); count && !count->valid->is(0)) {
                peel(old, *count);
                return nullptr;
            }
        }
        const Override parted(may_guess_, false);
        return copy(old);
    }

    Uniformity uniformity_;
    std::array<u32, 3> cube_;
    bool may_guess_ = true;  // the whole cube is here, and no guess has failed
    const Spans* facts_ = nullptr;
    const Guesses* guesses_ = nullptr;
    Values peeled_;  // loops around this place that the whole cube now counts together
};

}  // namespace

Function speculate(const Function& function, const Kernel& kernel, const Target& target) {
    const Function whole = remove_jumps(function, [](const Inst* left) { return left == nullptr; });
    return Speculator(whole, kernel, target).run(whole);
}

}  // namespace cubex::detail::gen::cpu
