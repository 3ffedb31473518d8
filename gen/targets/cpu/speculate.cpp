// Vectors are quickest with no masks, and with addresses that step evenly. In a cube that touches no edge that is what
// happens, and the cube can tell beforehand.
#include <algorithm>

#include "passes/analyse/uniformity.hpp"
#include "passes/lower/remove_jumps.hpp"
#include "targets/cpu/passes.hpp"
#include "targets/cpu/spans.hpp"
#include "targets/cpu/vectors/shapes.hpp"

namespace cubex::detail::gen::cpu {
namespace {

constexpr int free_instructions = 60;
constexpr int instructions_per_guess = 24;
// The least of a position and a constant up to this is seldom the position.
constexpr u64 small_bound = 64;

// Accesses outside loops, and then instructions. The heavier arm of a branch is taken to be the usual one.
std::pair<int, int> weight(const Block& block) {
    std::pair<int, int> sum;
    for (const Inst* inst : block) {
        sum = {sum.first + (inst->op == Op::address ? 1 : 0), sum.second + 1};
        for (const Block& region : inst->regions) {
            const auto [accesses, instructions] = weight(region);
            sum = {sum.first + (is_loop(inst->op) && !is_short_loop(*inst) ? 0 : accesses), sum.second + instructions};
        }
    }
    return sum;
}

// Which values follow from a unit's position along x, or along any axis, and which lead to an address.
struct Roles {
    explicit Roles(const Function& function) : along_x(function.pool.size()), placed(along_x), indexes(along_x) {
        Values all;
        walk(function.body, [&](const Inst& inst) {
            all.push_back(&inst);
            if (info(inst.op).effect != Effect::pure) return;
            const auto any = [&](const std::vector<bool>& flags) {
                return std::ranges::any_of(inst.args, [&](Value arg) { return flags[arg->id]; });
            };
            along_x[inst.id] = (inst.op == Op::unit_pos && inst.number == 0) || any(along_x);
            placed[inst.id] = inst.op == Op::unit_pos || any(placed);
        });
        std::ranges::reverse(all);
        for (const Value one : all) {
            const Inst& inst = *one;
            if (inst.op != Op::address && (!indexes[inst.id] || info(inst.op).effect != Effect::pure)) continue;
            for (const Value arg : inst.args) indexes[arg->id] = true;
        }
    }

    std::vector<bool> along_x, placed, indexes;
};

class Speculator : public Rewriter {
public:
    Speculator(const Function& old, const Kernel& kernel, const Target& target, bool may_guess)
        : uniformity_(old, kernel, target), cube_(kernel.cube), roles_(old), may_guess_(may_guess) {}

private:
    // What a block's quick form takes for granted: an arm of a branch, the operand that is chosen, and so on.
    struct Guess {
        Value holds = nullptr;
        std::size_t choice = 0;
        Value quotient = nullptr;
        bool keeps_lanes = false;  // its second operand leaves a position's lowest bits together
    };
    using Guesses = std::map<const Inst*, Guess>;

    Spans spans() {
        return {*this, cube_, [this](Value old) -> Value {
                    if (old->is_constant()) return get(old);
                    return uniformity_.of(old) == Varies::by_cube || std::ranges::count(peeled_, old) != 0
                               ? values_[old->id]
                               : nullptr;
                }};
    }

    Guess guess_arm(const Inst& branch, Spans& facts, bool has_loop) const {
        const Value condition = branch.args[0];
        const bool guards = branch.number == guards_access;
        // A guard that the cube shares may well fail, as for an empty buffer. That must not slow a loop beside it.
        if (facts.common(condition) != nullptr ? !guards || has_loop : !guards && !roles_.placed[condition->id])
            return {};
        const std::size_t arm = weight(branch.regions[1]) > weight(branch.regions[0]) ? 1 : 0;
        return {facts.in_all(condition, arm == 0), arm};
    }

    // As in the stages of an FFT or of a sort, a unit's position is cut at a bit that the cube agrees on.
    Value keeps_lanes(const Inst& inst, Spans& facts) {
        const bool cuts = is_among(inst.op, Op::bit_and, Op::bit_xor, Op::native_shr) ||
                          (is_among(inst.op, Op::native_div, Op::native_rem) && inst.args[0]->op == Op::unit_pos);
        if (!cuts || inst.args[1]->is_constant() || is_signed(inst.type.elem)) return nullptr;
        const Value by = facts.common(inst.args[1]);
        if (by == nullptr) return nullptr;
        if (inst.op == Op::native_shr) return apply(Op::le, {like(by, lane_shift), by});
        const Value low = like(by, most_lanes - 1);
        return apply(Op::eq, {apply(Op::bit_and, {by, low}), inst.op == Op::bit_and ? low : like(by, 0)});
    }

    // An index that is clamped, wrapped or split into coordinates.
    Guess guess_index(const Inst& inst, Spans& facts) {
        const Values& args = inst.args;
        if (const Value holds = keeps_lanes(inst, facts)) return {.holds = holds, .keeps_lanes = true};
        if (inst.op == Op::select) {
            const std::size_t arm = usual_operand(inst);
            return {roles_.along_x[args[0]->id] ? facts.in_all(args[0], arm == 1) : nullptr, arm};
        }
        if (is_among(inst.op, Op::native_div, Op::native_rem) && !is_small_divisor(args[1])) {
            const std::optional<Span> quotient = facts.common_quotient(inst);
            return quotient ? Guess{quotient->valid, 0, quotient->low} : Guess{};
        }
        if (!is_among(inst.op, Op::min, Op::max) || roles_.along_x[args[0]->id] == roles_.along_x[args[1]->id])
            return {};
        const std::size_t own = roles_.along_x[args[0]->id] ? 0 : 1;
        const Value bound = args[1 - own];
        if (inst.op == Op::max) return {facts.in_order(Op::le, bound, args[own]), own};
        const bool is_small = bound->is_constant() && bound->number <= small_bound;
        return {is_small ? nullptr : facts.in_order(Op::le, args[own], bound), own};
    }

    void collect(const Block& old, Spans& facts, Value& all, Guesses& guesses, Guesses& proofs) {
        const bool has_loop =
            std::ranges::any_of(old, [](Value one) { return is_loop(one->op) && !is_short_loop(*one); });
        for (const Inst* inst : old) {
            if (is_short_loop(*inst)) collect(inst->regions[0], facts, all, guesses, proofs);
            const bool is_index = is_int(inst->type.elem) && roles_.along_x[inst->id] &&
                                  (roles_.indexes[inst->id] || is_among(inst->op, Op::native_div, Op::native_rem));
            const Guess guess = inst->op == Op::if_ ? guess_arm(*inst, facts, has_loop)
                                : is_index          ? guess_index(*inst, facts)
                                                    : Guess{};
            if (guess.holds == nullptr || guess.holds->is(0) || (!guess.holds->is(1) && !may_guess_)) continue;
            all = facts.both(all, guess.holds);
            guesses[inst] = guess;
            if (guess.holds->is(1)) proofs[inst] = guess;
            if (inst->op == Op::if_) collect(inst->regions[guess.choice], facts, all, guesses, proofs);
        }
    }

    void rewrite_with(const Block& old, const Guesses& guesses) {
        const Override granted(guesses_, &guesses);
        Rewriter::rewrite_block(old);
        walk(old, [&](const Inst& inst) { set(inst, nullptr); });
    }

    void rewrite_block(const Block& old) override {
        if (is_in_short_loop_) return Rewriter::rewrite_block(old);
        Guesses guesses;
        Guesses proofs;
        Value all = truth(true);
        Spans facts = spans();
        collect(old, facts, all, guesses, proofs);
        if (all->is(1)) return rewrite_with(old, guesses);
        // A second copy doubles the compiler's work, which a few checks in much arithmetic do not repay.
        const auto indices = std::ranges::count_if(guesses, [](const auto& one) { return one.first->op != Op::if_; });
        if (weight(old).second > free_instructions + instructions_per_guess * (std::ssize(guesses) + 8 * indices))
            return rewrite_with(old, proofs);

        Inst* branch = if_(all, [&] { rewrite_with(old, guesses); });
        const Override failed(may_guess_, false);
        inside(branch->regions[1], [&] { rewrite_with(old, proofs); });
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

    Value as_guessed(const Inst& old, const Guess& guess) {
        if (old.op == Op::if_) {
            Rewriter::rewrite_block(old.regions[guess.choice]);
            return nullptr;
        }
        if (guess.keeps_lanes) {
            // These change nothing, but show it.
            const Value by = get(old.args[1]);
            const Value shown = old.op == Op::native_shr ? apply(Op::max, {by, like(by, lane_shift)})
                                : old.op == Op::bit_and  ? apply(Op::bit_or, {by, like(by, most_lanes - 1)})
                                                         : apply(Op::bit_and, {by, like(by, 0 - u64{most_lanes})});
            return copy_as(old, old.type, {get(old.args[0]), shown});
        }
        if (guess.quotient == nullptr) return get(old.args[guess.choice]);
        const Value quotient = cast(guess.quotient, old.type.elem);
        if (old.op == Op::native_div) return quotient;
        return apply(Op::sub, {get(old.args[0]), apply(Op::mul, {quotient, get(old.args[1])})});
    }

    Value rewrite(const Inst& old) override {
        if (const auto guess = guesses_->find(&old); guess != guesses_->end()) return as_guessed(old, guess->second);
        const Override within(is_in_short_loop_, is_in_short_loop_ || is_short_loop(old));
        if (old.regions.empty() || is_in_short_loop_ || uniformity_.of(&old) == Varies::by_cube) return copy(old);

        const auto jumps = [](const Inst& inst) { return info(inst.op).effect == Effect::jumps; };
        if (may_guess_ && old.op == Op::for_ && !is_signed(old.type.elem) && !holds_any(old, jumps)) {
            if (const std::optional<Span> count = spans().exact(old.args[0]); count && !count->valid->is(0)) {
                peel(old, *count);
                return nullptr;
            }
        }
        const Override parted(may_guess_, false);
        return copy(old);
    }

    Uniformity uniformity_;
    std::array<u32, 3> cube_;
    Roles roles_;
    bool may_guess_;                 // the whole cube is here, and no guess has failed
    bool is_in_short_loop_ = false;  // whose guesses were made before it
    const Guesses* guesses_ = nullptr;
    Values peeled_;  // loops around this place that the whole cube now counts together
};

u64 turns_within(const Block& block) {
    u64 most = 1;
    for (const Inst* inst : block) {
        const bool is_counted = inst->op == Op::for_ && inst->args[0]->is_constant();
        if (is_meeting(*inst) || info(inst->op).effect == Effect::jumps || (is_loop(inst->op) && !is_counted)) {
            return longest_short_loop + 1;
        }
        const u64 turns = is_counted ? std::min(inst->args[0]->number, longest_short_loop + 1) : 1;
        for (const Block& region : inst->regions) most = std::max(most, turns * turns_within(region));
    }
    return std::min(most, longest_short_loop + 1);
}

}  // namespace

bool is_short_loop(const Inst& inst) {
    return inst.op == Op::for_ && inst.args[0]->is_constant() && inst.args[0]->number <= longest_short_loop &&
           inst.args[0]->number * turns_within(inst.regions[0]) <= longest_short_loop;
}

Function speculate(const Function& function, const Kernel& kernel, const Target& target, bool may_guess) {
    const Function whole = remove_jumps(function, [](const Inst* left) { return left == nullptr; });
    return Speculator(whole, kernel, target, may_guess).run(whole);
}

}  // namespace cubex::detail::gen::cpu
