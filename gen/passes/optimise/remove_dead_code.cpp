#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class Sweeper : public Rewriter {
public:
    Sweeper(const Function& old, bool keep_assumptions)
        : keep_assumptions_(keep_assumptions), live_(old.pool.size()), needs_(old.pool.size()) {
        survey(old.body, nullptr);
        if (old.result != nullptr) pending_.push_back(old.result);
        while (!pending_.empty()) {
            const Inst& inst = *pending_.back();
            pending_.pop_back();
            if (live_[inst.id]) continue;
            live_[inst.id] = true;
            pending_.insert(pending_.end(), inst.args.begin(), inst.args.end());
            pending_.insert(pending_.end(), needs_[inst.id].begin(), needs_[inst.id].end());
        }
    }

private:
    void survey(const Block& old, const Inst* parent) {
        for (const Inst* inst : old) {
            if (parent != nullptr) needs_[inst->id].push_back(parent);
            const Value root = inst->op == Op::store ? root_of(inst->args[0]) : nullptr;
            const Effect effect = info(inst->op).effect;
            if (root != nullptr && (root->op == Op::var || root->op == Op::local)) {
                needs_[root->id].push_back(inst);  // so it lives only if something reads the variable
            } else if ((effect == Effect::writes || effect == Effect::jumps) &&
                       (inst->regions.empty() || inst->op == Op::loop)) {
                if (inst->op != Op::assume || keep_assumptions_) pending_.push_back(inst);
            }
            for (const Block& region : inst->regions) survey(region, inst);
        }
    }

    Value rewrite(const Inst& old) override { return live_[old.id] ? copy(old) : nullptr; }

    bool keep_assumptions_;
    std::vector<bool> live_;
    std::vector<Values> needs_;
    Values pending_;
};

}  // namespace

Function remove_dead_code(const Function& function, bool keep_assumptions) {
    return Sweeper(function, keep_assumptions).run(function);
}

}  // namespace cubex::detail::gen
