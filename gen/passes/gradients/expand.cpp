// Pastes in each invoke, the innermost first, so that a derivative of a derivative sees only ordinary code.
#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "passes/gradients/differentiator.hpp"
#include "passes/gradients/tape.hpp"
#include "passes/lower/remove_jumps.hpp"
#include "passes/passes.hpp"
#include "passes/pipeline.hpp"

namespace cubex::detail::gen {
namespace gradients {
namespace {

constexpr u64 most_turns_with_tiles = 64;

Function derive(const Task& task);

class Expander : public Rewriter {
public:
    // Inside a Derivation it keeps what that has yet to see: rules, stops, accumulating reads and limits on turns.
    // Its constant operands become constants there, so that a loop may have one for its length.
    Expander(Kernel& kernel, const Task* within) : kernel_(kernel), within_(within) {}

private:
    Value rewrite(const Inst& old) override {
        precise = precise || is_within_precise_;
        if (old.op == Op::input) return input(old);
        if (old.op == Op::invoke) return expand(old);
        if (old.op == Op::result_of && results_.contains(get(old.args[0])))
            return results_[get(old.args[0])][old.number];
        if (old.op == Op::results && pasted_ != nullptr) {
            *pasted_ = args_of(old);
            return nullptr;
        }
        if (within_ != nullptr) return copy(old);
        if (is_among(old.op, Op::stop_gradient, Op::accumulating)) return get(old.args[0]);
        const Value made = copy(old);
        if (is_loop(old.op)) function.pool[made->id].number = 0;
        return made;
    }

    Value input(const Inst& old) {
        if (pasted_ != nullptr) return inputs_[old.number];
        if (within_ == nullptr) return copy(old);
        const Value given = within_->operands[old.number];
        const bool is_fixed = given->is_constant() && !kernel_.derivations[within_->number].varies(old.number);
        return is_fixed ? constant(given->type, given->number) : copy(old);
    }

    Value expand(const Inst& old) {
        using Mode = Derivation::Mode;
        const Derivation& derivation = kernel_.derivations[old.number];
        if (derivation.mode == Mode::custom && within_ != nullptr) return copy(old);
        const Values operands = args_of(old);
        const bool is_derived = derivation.mode == Mode::forward || derivation.mode == Mode::reverse;
        const Function body = is_derived ? derive({kernel_, old.number, operands}) : Function(*derivation.body);

        Values results;
        {
            const Override given(inputs_, operands);
            const Override taken(pasted_, &results);
            const Override own(values_, Values(body.pool.size()));
            const Override exactly(is_within_precise_, precise);
            rewrite_block(body.body);
        }
        if (function.pool.size() > 16 * max_instructions)
            throw UserError(concat("this derivative has more than ", max_instructions, " instructions"), source);
        // It stands in no block, and only tells one call's results from another's.
        const Value handle = &function.pool.emplace_back(Inst{.op = Op::invoke, .type = {}, .args = {}, .regions = {}});
        results_[handle] = results;
        return handle;
    }

    Kernel& kernel_;
    const Task* within_;
    Values inputs_;
    Values* pasted_ = nullptr;  // the results of what is being pasted in
    bool is_within_precise_ = false;
    std::map<Value, Values> results_;
};

// No array holds tiles, so a loop whose tiles the reverse sweep needs is written out.
class TileLoopUnroller : public Rewriter {
    Value rewrite(const Inst& old) override {
        const auto reads_tile = [](const Inst& inst) {
            return is_among(inst.op, Op::load, Op::result_of) && inst.type.is_tile();
        };
        const u64 most = old.op == Op::for_ ? most_turns(old).value_or(~0ULL) : ~0ULL;
        if (most > most_turns_with_tiles || !contains(old.regions[0], reads_tile)) return copy(old);
        Inst* loop = emit(Op::unroll, old.type, {constant(old.type, most)});
        set(old, loop);
        inside(loop->regions[0],
               [&] { if_(apply(Op::lt, {loop, get(old.args[0])}), [&] { rewrite_block(old.regions[0]); }); });
        return loop;
    }
};

Function unroll_tile_loops(const Function& function) { return TileLoopUnroller().run(function); }

// An unroll whose length is not yet known is derived as a for_. An inner derivative's sums and quotients are computed
// as they stand, since both sweeps must find the same values.
Function roll_up(const Function& function) {
    Function rolled(function);
    for (Inst& inst : rolled.pool) {
        if (inst.op == Op::unroll) inst.op = Op::for_;
        if (is_among(inst.op, Op::add, Op::div) && is_float(inst.type.elem)) inst.number = 0;
    }
    return rolled;
}

Function remove_loop_jumps(const Function& function) {
    return remove_jumps(function, [](const Inst* target) { return target != nullptr; });
}

Function prepared(const Function& function) {
    Run run(function, nullptr);
    CUBEX_PASS(inline_calls);
    unroll_and_simplify(run);
    CUBEX_PASS(roll_up);
    CUBEX_PASS(remove_loop_jumps);
    CUBEX_PASS(forward_stores);
    tidy(run, false);
    return run.finish();
}

Function derive(const Task& task) {
    const Derivation& derivation = task.kernel.derivations[task.number];
    const Function body = prepared(Expander(task.kernel, &task).run(*derivation.body));
    if (derivation.mode == Derivation::Mode::forward) return remove_dead_code(derive_forward(task, body), false);
    Function made = remove_dead_code(derive_reverse(task, body), false);
    if (!contains(made.body, is_tape_of_tiles)) return made;
    return remove_dead_code(derive_reverse(task, prepared(unroll_tile_loops(body))), false);
}

Function expanded(Kernel& kernel, const Function& function) {
    Function made = remove_dead_code(Expander(kernel, nullptr).run(fold_constants(function)), true);
    check_tapes(made);
    for (Inst& inst : made.pool) inst.text = inst.op == Op::local ? nullptr : inst.text;
    return made;
}

// Those that the kernel applies, which may be made on the way.
void expand_tile_functions(Kernel& kernel) {
    auto& functions = kernel.tiling.value().functions;
    std::map<u32, Function> made;
    walk(kernel.device.body, [&](const Inst& inst) {
        const bool joins = is_among(inst.op, Op::tile_reduce, Op::tile_scan) && Join::of(inst.number).op == Op::call;
        if (!joins && !is_map_by(&inst, Op::call)) return;
        const u32 index = joins ? Join::of(inst.number).function : Mapping::of(inst).function;
        if (made.contains(index)) return;
        const std::shared_ptr<const Function> old = functions[index];
        walk((made[index] = expanded(kernel, *old)).body, [](const Inst& inner) {
            const bool acts =
                is_among(inner.op, Op::fail, Op::print_, Op::shared, OpGroup::barrier) || is_atomic(inner.op);
            if (!acts && info(inner.op).effect != Effect::together) return;
            throw UserError(
                "this fn is applied to each element of a tile, and so cannot have an effect, or involve other units",
                inner.source);
        });
    });
    for (auto& [index, function] : made) functions[index] = std::make_shared<const Function>(std::move(function));
}

}  // namespace
}  // namespace gradients

void expand_gradients(Kernel& kernel) {
    if (kernel.derivations.empty()) return;
    if (contains(kernel.host.body, Op::invoke)) kernel.host = gradients::expanded(kernel, kernel.host);
    kernel.device = gradients::expanded(kernel, kernel.device);
    if (kernel.tiling) gradients::expand_tile_functions(kernel);
    kernel.derivations.clear();
}

}  // namespace cubex::detail::gen
