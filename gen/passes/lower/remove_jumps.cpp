#include "passes/lower/remove_jumps.hpp"

#include <algorithm>

#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

struct Exit {
    const Inst* target;
    bool continues;
    friend auto operator<=>(const Exit&, const Exit&) = default;
};
using Exits = std::vector<Exit>;  // in the order met, so that the output is the same on every run

void merge(Exits& into, const Exits& more) {
    for (const Exit& exit : more) {
        if (std::ranges::find(into, exit) == into.end()) into.push_back(exit);
    }
}

class JumpRemover : public Rewriter {
public:
    JumpRemover(const Function& old, const std::function<bool(const Inst*)>& chosen)
        : chosen_(chosen), leaving_(old.pool.size()) {
        declare({nullptr, false}, survey(old.body, nullptr, nullptr));
    }

private:
    // Notes which removed jumps leave each instruction and each region.
    const Exits& survey(const Block& old, const Inst* loop, const Inst* call) {
        Exits exits;
        for (const Inst* inst : old) {
            Exits& own = leaving_[inst->id];
            if (info(inst->op).effect == Effect::jumps) {
                const Inst* target = inst->op == Op::terminate_ ? nullptr : inst->op == Op::return_ ? call : loop;
                if (chosen_(target)) own.push_back({target, inst->op == Op::continue_});
            }
            for (const Block& region : inst->regions) {
                merge(own, survey(region, is_loop(inst->op) ? inst : loop, inst->op == Op::call ? inst : call));
            }
            std::erase_if(own, [&](const Exit& exit) { return exit.target == inst; });
            merge(exits, own);
        }
        return regions_[&old] = exits;
    }

    void declare(Exit exit, const Exits& used) {
        if (std::ranges::find(used, exit) != used.end()) flags_[exit] = variable(truth(false));
    }

    Value any_set(const Exits& exits) {
        Value any = nullptr;
        for (const Exit& exit : exits)
            any = any != nullptr ? apply(Op::bit_or, {any, load(flags_[exit])}) : load(flags_[exit]);
        return any;
    }

    void skip_rest_if(const Exits& exits) {
        block = emit(Op::if_, {}, {apply(Op::logical_not, {any_set(exits)})})->regions.data();
    }

    void rewrite_block(const Block& old) override {
        const Override restore(block, block);
        for (const Inst* inst : old) {
            if (ends_in_jump(*block)) return;
            rewrite_one(*inst);
            const Exits& exits = leaving_[inst->id];
            if (exits.empty()) continue;
            if (info(inst->op).effect == Effect::jumps || inst == old.back()) return;

            // The rest goes in the other arm where it can, which needs no flag and keeps what the condition proves.
            const auto takes_rest = [&](std::size_t arm) {
                return inst->op == Op::if_ && ends_in_jump(inst->regions[1 - arm]) &&
                       regions_[&inst->regions[arm]].empty();
            };
            if (takes_rest(0) || takes_rest(1)) {
                block = &block->back()->regions[takes_rest(0) ? 0 : 1];
            } else {
                skip_rest_if(exits);
            }
        }
    }

    Value rewrite(const Inst& old) override {
        if (info(old.op).effect == Effect::jumps && !leaving_[old.id].empty()) {
            store(flags_[leaving_[old.id][0]], truth(true));
            return nullptr;
        }
        if (!is_loop(old.op) && !(old.op == Op::call && chosen_(&old))) return copy(old);

        const Block& body = old.regions[0];
        Exits stops = regions_[&body];
        declare({&old, false}, stops);
        if (old.op == Op::call) {
            rewrite_block(body);
            return nullptr;
        }
        Inst* loop = remake(old, old.type, args_of(old));
        inside(loop->regions[0], [&] {
            declare({&old, true}, stops);
            std::erase(stops, Exit{&old, true});
            if (old.op == Op::unroll && !stops.empty()) skip_rest_if(stops);
            rewrite_block(body);
            if (old.op != Op::unroll && !stops.empty()) if_(any_set(stops), [&] { emit(Op::break_, {}); });
        });
        return loop;
    }

    const std::function<bool(const Inst*)>& chosen_;
    std::vector<Exits> leaving_;
    std::map<const Block*, Exits> regions_;
    std::map<Exit, Value> flags_;
};

}  // namespace

Function remove_jumps(const Function& function, const std::function<bool(const Inst*)>& chosen) {
    return JumpRemover(function, chosen).run(function);
}

Function inline_calls(const Function& function) {
    return remove_jumps(function, [](const Inst* target) { return target != nullptr && target->op == Op::call; });
}

}  // namespace cubex::detail::gen
