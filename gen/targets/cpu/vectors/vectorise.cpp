// The turns of a loop become the lanes of vectors, which take its branches and loops together under a mask, as in ISPC
// (Pharr and Mark, 2012).
#include <algorithm>

#include "ir/text.hpp"
#include "targets/cpu/passes.hpp"
#include "targets/cpu/vectors/choice.hpp"
#include "targets/cpu/vectors/widener.hpp"

namespace cubex::detail::gen::cpu {
namespace {

// An arm that is no longer is quicker to run than to skip.
constexpr std::size_t short_arm = 12;

bool is_independent(const Inst& inst) { return inst.op == Op::for_ && inst.number == independent_turns; }

// Whether it leaves the loop around it by this jump.
bool has_jump(const Inst& inst, Op jump) {
    return inst.op == jump || (inst.op == Op::if_ && std::ranges::any_of(inst.regions, [&](const Block& arm) {
                                   return std::ranges::any_of(arm, [&](Value one) { return has_jump(*one, jump); });
                               }));
}

}  // namespace

Inst* Widener::call(std::string_view name, Type result, Values args, Op op) {
    return emit(op, result, std::move(args), 0, intern(name));
}

Value Widener::ramp(Value first, i64 stride) {
    return call("ramp", wide(first->type), {first, like(first, static_cast<u64>(stride))});
}

Value Widener::vector(Value old) {
    const Shape shape = shapes_.of(old);
    return shape.varies ? get(old) : shape.stride == 0 ? splat(get(old)) : ramp(get(old), shape.stride);
}

Value Widener::narrowed(Value condition) { return mask_->is(1) ? condition : apply(Op::bit_and, {mask_, condition}); }

void Widener::widen_loop(const Inst& old) {
    find_neighbours(old.regions[0]);
    prefetched_.clear();
    const Value count = get(old.args[0]);
    Inst* loop = emit(Op::for_, old.type, {count}, by_vectors);
    set(old, loop);
    inside(loop->regions[0], [&] {
        const bool is_whole = count->is_constant() && count->number % most_lanes == 0;
        const Override active(mask_, is_whole ? truth(true) : apply(Op::lt, {vector(&old), splat(count)}));
        rewrite_block(old.regions[0]);
    });
}

// `is_turn` if the block is the body of `loop_`.
void Widener::widen_from(const Block& old, std::size_t first, bool is_turn) {
    for (std::size_t i = first; i < old.size(); ++i) {
        const Inst& inst = *old[i];
        if (is_among(inst.op, Op::load, Op::store)) group_accesses(old, i);
        if (is_turn && inst.op == Op::continue_) return;
        rewrite_one(inst);
        if (loop_.staying == nullptr || !(has_jump(inst, Op::break_) || has_jump(inst, Op::continue_))) continue;

        const bool is_last = i + 1 == old.size() || inst.op != Op::if_;
        if (is_turn && loop_.turning == loop_.staying) {
            mask_ = load(loop_.staying);
            if_(apply(Op::logical_not, {any(mask_)}), [&] { emit(Op::break_, {}); });
        } else if (!is_last) {
            const Override rest(mask_, narrowed(load(loop_.turning)));
            if_(any(mask_), [&] { widen_from(old, i + 1, false); });
            return;
        }
        if (is_last) return;
    }
}

void Widener::rewrite_block(const Block& old) {
    mask_ == nullptr ? Rewriter::rewrite_block(old) : widen_from(old, 0, false);
}

void Widener::widen_branch(const Inst& old) {
    const auto needs_lane = [&](const Inst& inst) {
        if (!inst.args.empty() && inst.args[0]->op == Op::address)
            return shapes_.spread_of(*inst.args[0]) == Spread::one || old.number != guards_access;
        return is_loop(inst.op) || is_among(inst.op, OpGroup::fence) ||
               (is_among(inst.op, OpGroup::partial) && !shapes_.of(&inst).varies);
    };
    const Value condition = vector(old.args[0]);
    for (std::size_t arm = 0; arm < 2; ++arm) {
        const Block& region = old.regions[arm];
        if (region.empty()) continue;
        const Override taken(mask_, narrowed(arm == 0 ? condition : apply(Op::logical_not, {condition})));
        const Override guarded(is_guarded_, old.number == guards_access);
        std::size_t size = 0;
        walk(region, [&](const Inst& /*inst*/) { ++size; });
        if (contains(region, needs_lane) || (size > short_arm && old.number != guards_access)) {
            if_(any(mask_), [&] { rewrite_block(region); });
        } else {
            rewrite_block(region);
        }
    }
}

void Widener::widen_turns(const Inst& old) {
    const Block& body = old.regions[0];
    const bool continues = std::ranges::any_of(body, [](Value one) { return has_jump(*one, Op::continue_); });
    const bool counts_apart = old.op == Op::for_ && !shapes_.of(old.args[0]).is_uniform();
    const Value counts = counts_apart ? vector(old.args[0]) : nullptr;
    const Value staying = variable(mask_->is(1) ? splat(mask_) : mask_);
    Inst* loop = remake(old, old.type, counts_apart ? Values{constant(old.type, ~u64{0})} : args_of(old));
    set(old, loop);
    inside(loop->regions[0], [&] {
        const Override active(mask_, load(staying));
        if (counts_apart) store(staying, mask_ = narrowed(apply(Op::lt, {splat(loop), counts})));
        if (counts_apart || continues) if_(apply(Op::logical_not, {any(mask_)}), [&] { emit(Op::break_, {}); });
        const Override within(loop_, {staying, continues ? variable(mask_) : staying});
        widen_from(body, 0, true);
    });
}

void Widener::widen_jump(const Inst& old) {
    const Value others = apply(Op::logical_not, {mask_});
    const auto leave = [&](Value lanes) { store(lanes, apply(Op::bit_and, {load(lanes), others})); };
    leave(loop_.turning);
    if (old.op == Op::break_ && loop_.staying != loop_.turning) leave(loop_.staying);
}

Value Widener::widen_operation(const Inst& old) {
    Values args;
    for (const Value arg : old.args) args.push_back(vector(arg));
    const Type result = wide(old.type);
    if (old.op == Op::cast && old.args[0]->type == Elem::boolean) {
        const Value one = cast(constant(Elem::u32, 1), old.type.elem);
        return apply(Op::select, {args[0], splat(one), splat(like(one, 0))});
    }
    if (old.op == Op::cast && old.type == Elem::boolean) return apply(Op::ne, {args[0], splat(like(old.args[0], 0))});
    // The compiler has its own way for a constant, and there is no instruction for the rest.
    if (is_among(old.op, Op::native_div, Op::native_rem) && !old.args[1]->is_constant()) {
        const Value quotient =
            call("quotient", result, {args[0], shapes_.of(old.args[1]).is_uniform() ? get(old.args[1]) : args[1]});
        return old.op == Op::native_div ? quotient : apply(Op::sub, {args[0], apply(Op::mul, {quotient, args[1]})});
    }
    return emit(old.op, result, args);
}

Value Widener::widen(const Inst& old) {
    const bool varies = shapes_.of(&old).varies;
    switch (old.op) {
        case Op::var: masks_[old.id] = mask_; return varies ? emit(Op::var, wide(old.type)) : copy(old);
        case Op::local: return remake(old, old.type, {like(old.args[0], old.args[0]->number * most_lanes)});
        case Op::address: prefetch(old); return varies ? nullptr : copy(old);
        case Op::load: return varies || old.args[0]->op == Op::address ? widen_load(old) : copy(old);
        case Op::store: widen_store(old); return nullptr;
        case Op::if_:
            if (!shapes_.parts(old)) return copy(old);
            widen_branch(old);
            return nullptr;
        case Op::for_:
        case Op::loop: {
            const Override within(loop_, {});
            const Override nested(is_nested_, true);
            if (!shapes_.parts(old)) return copy(old);
            widen_turns(old);
            return nullptr;
        }
        case Op::break_:
        case Op::continue_:
            if (loop_.staying == nullptr) return copy(old);
            widen_jump(old);
            return nullptr;
        default: break;
    }
    if (is_atomic(old.op)) return widen_atomic(old);
    return !varies ? copy(old) : has_vector_form(old) ? widen_operation(old) : by_lanes(old);
}

Value Widener::rewrite(const Inst& old) {
    if (mask_ != nullptr) return widen(old);
    if (!is_independent(old) || contains(old.regions[0], is_independent)) return copy(old);
    shapes_.analyse(old);
    const Choice choice = choose(old, shapes_, kernel_);
    if (!choice.words.empty() && std::ranges::count(report_, choice.words) == 0) report_.push_back(choice.words);
    if (!choice.vectorises) return copy(old);
    widen_loop(old);
    return nullptr;
}

Function vectorise(const Function& function, const Kernel& kernel, std::vector<std::string>& report) {
    return Widener(function, kernel, report).run(function);
}

}  // namespace cubex::detail::gen::cpu
