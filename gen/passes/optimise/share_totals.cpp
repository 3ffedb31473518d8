// A loop with a += s * x and b += t * x, where s and t come from before it, sums x alone and multiplies afterwards. So
// the gradient of a colour that scales every light takes one register and one addition, and not one for each channel.
#include <set>

#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

// A store that adds a multiple of a term to a variable, which the loop uses for nothing else.
struct Gain {
    Value store;
    Value factor;
};

// The gains in a loop, by the id of their term and that of the instruction which begins a run that they all share.
class Gains {
public:
    Gains(const Inst& loop, const std::vector<u32>& uses) : uses_(uses), inner_{&loop} {
        walk(loop.regions[0], [&](const Inst& inst) {
            inner_.insert(&inst);
            for (const Value arg : inst.args) ++uses_within_[arg];
        });
        search(loop.regions[0]);
    }

    std::map<std::pair<u32, u32>, std::vector<Gain>> all;

private:
    // Returns whether it may jump out.
    bool search(const Block& block) {
        bool jumps = false;
        Value run = nullptr;
        for (const Inst* inst : block) {
            if (run == nullptr) run = inst;
            if (inst->op == Op::store) consider(*inst, *run);
            bool leaves = info(inst->op).effect == Effect::jumps;
            for (const Block& region : inst->regions) leaves = (inst->op == Op::if_ && search(region)) || leaves;
            if (leaves) run = nullptr;
            jumps = jumps || leaves;
        }
        return jumps;
    }

    void consider(const Inst& store, const Inst& run) {
        const Value place = store.args[0];
        const Value total = store.args[1];
        if (place->op != Op::var || inner_.contains(place) || uses_within_[place] != 2) return;
        if (!is_free_sum(*total) || uses_[total->id] != 1) return;
        const Value before = total->args[0];
        const Value product = total->args[1];
        if (before->op != Op::load || before->args[0] != place || !inner_.contains(before)) return;
        if (uses_[before->id] != 1 || product->op != Op::mul || product->precise) return;
        for (std::size_t side = 0; side < 2; ++side) {
            const Value term = product->args[1 - side];
            if (!inner_.contains(product->args[side]) && inner_.contains(term))
                all[{term->id, run.id}].push_back({&store, product->args[side]});
        }
    }

    const std::vector<u32>& uses_;
    std::set<Value> inner_;
    std::map<Value, u32> uses_within_;
};

class TotalSharer : public Rewriter {
public:
    explicit TotalSharer(const Function& old) : uses_(count_uses(old)) {}

private:
    // What is done in a store's stead. Of those that share a total, only one has it.
    struct Addition {
        Value total = nullptr;
        u32 term = 0;
    };

    Value rewrite(const Inst& old) override {
        if (is_loop(old.op)) return rewrite_loop(old);
        const auto found = additions_.find(&old);
        if (found == additions_.end()) return copy(old);
        const auto [total, term] = found->second;
        if (total != nullptr) store(total, apply(Op::add, {load(total), values_[term]}));
        return nullptr;
    }

    Value rewrite_loop(const Inst& old) {
        auto groups = Gains(old, uses_).all;
        std::erase_if(groups, [](const auto& group) { return group.second.size() < 2; });
        for (const auto& [key, gains] : groups) {
            for (const Gain& gain : gains) additions_[gain.store] = {};
            additions_[gains[0].store] = {variable(constant(gains[0].factor->type, 0)), key.first};
        }
        const Value loop = copy(old);
        for (const auto& [key, gains] : groups) {
            const Value total = load(additions_[gains[0].store].total);
            // A factor may be NaN where no turn took the branch.
            const Value counts = apply(Op::ne, {total, like(total, 0)});
            for (const Gain& gain : gains) {
                const Value place = get(gain.store->args[0]);
                const Value before = load(place);
                const Value after = apply(Op::add, {before, apply(Op::mul, {get(gain.factor), total})});
                store(place, apply(Op::select, {counts, after, before}));
            }
        }
        return loop;
    }

    std::vector<u32> uses_;
    std::map<Value, Addition> additions_;
};

}  // namespace

Function share_totals(const Function& function) { return TotalSharer(function).run(function); }

}  // namespace cubex::detail::gen
