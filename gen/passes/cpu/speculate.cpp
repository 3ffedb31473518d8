// A compiler vectorises a loop over units well only if it is straight, and its addresses step evenly. In most cubes
// that is what happens, and the cube can tell beforehand.
#include <algorithm>

#include "passes/cpu/passes.hpp"
#include "passes/cpu/spans.hpp"
#include "passes/remove_jumps.hpp"
#include "passes/uniformity.hpp"

namespace cubex::detail::gen {
namespace {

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
    enum class Mode : u8 {
        guess,  // the whole cube is here, and may test what it needs to
        prove,  // a guess has failed, so only what needs no test is used
        copy,   // the units have parted
    };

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
        for (const Inst* inst : old) {
            Value holds = nullptr;
            std::size_t arm = 0;
            if (inst->op == Op::address && facts.common(inst->args[1]) == nullptr) {
                if (const std::optional<Span> span = facts.of(inst->args[1])) holds = span->valid;
            } else if (inst->op == Op::if_ &&
                       (inst->number == guards_access || facts.common(inst->args[0]) == nullptr)) {
                arm = weight(inst->regions[1]) > weight(inst->regions[0]) ? 1 : 0;
                holds = facts.in_all(inst->args[0], arm == 0);
            }
            if (holds == nullptr || holds->is(0) || (!holds->is(1) && mode_ == Mode::prove)) continue;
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
        if (mode_ != Mode::copy) collect(old, facts, all, guesses, proofs);
        if (all->is(1)) return rewrite_with(old, guesses);

        Inst* branch = if_(all, [&] { rewrite_with(old, guesses); });
        const Override failed(mode_, Mode::prove);
        inside(branch->regions[1], [&] { rewrite_with(old, proofs); });
    }

    Value exact(Value old, int depth) {
        const bool varies = uniformity_.of(old) != Varies::by_cube && depth > 0;
        if (varies && old->op == Op::cast && old->args[0]->type == Elem::u32) return exact(old->args[0], depth - 1);
        if (!varies || old->op > Op::mul) return cast(get(old), Elem::u64);
        return apply(old->op, {exact(old->args[0], depth - 1), exact(old->args[1], depth - 1)});
    }

    void peel(const Inst& old, const Span& count) {
        const Value least = cast(apply(Op::select, {count.valid, count.low, like(count.low, 0)}), old.type.elem);
        peeled_.push_back(&old);
        inside(remake(old, old.type, {least})->regions[0], [&] { rewrite_block(old.regions[0]); });
        peeled_.pop_back();

        const Override parted(mode_, Mode::copy);
        if_(apply(Op::logical_not, {both(count.valid, apply(Op::eq, {count.low, count.high}))}), [&] {
            Inst* rest = emit(Op::for_, old.type, {apply(Op::sub, {get(old.args[0]), least})});
            inside(rest->regions[0], [&] {
                set(old, apply(Op::add, {rest, least}));
                rewrite_block(old.regions[0]);
            });
        });
    }

    Value rewrite(const Inst& old) override {
        if (const auto guess = guesses_->find(&old); guess != guesses_->end()) {
            if (old.op == Op::address)
                return copy_as(old, old.type, {get(old.args[0]), exact(old.args[1], Spans::max_depth), truth(true)});
            Rewriter::rewrite_block(old.regions[guess->second]);
            return nullptr;
        }
        if (old.regions.empty() || uniformity_.of(&old) == Varies::by_cube) return copy(old);

        const auto jumps = [](const Inst& inst) { return info(inst.op).effect == Effect::jumps; };
        if (mode_ == Mode::guess && old.op == Op::for_ && !holds_any(old, jumps)) {
            if (const std::optional<Span> count = spans().of(old.args[0]); count && !count->valid->is(0)) {
                peel(old, *count);
                return nullptr;
            }
        }
        const Override parted(mode_, Mode::copy);
        return copy(old);
    }

    Uniformity uniformity_;
    std::array<u32, 3> cube_;
    Mode mode_ = Mode::guess;
    const Guesses* guesses_ = nullptr;
    Values peeled_;  // loops around this place that the whole cube now takes together
};

}  // namespace

Function speculate(const Function& function, const Kernel& kernel, const Target& target) {
    const Function whole = remove_jumps(function, [](const Inst* left) { return left == nullptr; });
    return Speculator(whole, kernel, target).run(whole);
}

}  // namespace cubex::detail::gen
