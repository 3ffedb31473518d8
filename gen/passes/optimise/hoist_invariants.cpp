#include <algorithm>
#include <set>

#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class Hoister : public Rewriter {
public:
    explicit Hoister(bool (*is_wanted)(const Inst&)) : is_wanted_(is_wanted) {}

private:
    void hoist(Value old, const std::set<Value>& invariant) {
        if (!invariant.contains(old) || hoisted_.contains(old)) return;
        for (const Value arg : old->args) hoist(arg, invariant);
        rewrite_one(*old);
        hoisted_.insert(old);
    }

    Value rewrite(const Inst& old) override {
        if (hoisted_.contains(&old)) return get(&old);
        if (!is_loop(old.op)) return copy(old);
        std::set<Value> varying{&old};
        std::set<Value> invariant;
        walk(old.regions[0], [&](const Inst& inst) {
            const bool varies = info(inst.op).effect != Effect::pure ||
                                std::ranges::any_of(inst.args, [&](Value arg) { return varying.contains(arg); });
            (varies ? varying : invariant).insert(&inst);
            if (is_wanted_(inst)) hoist(&inst, invariant);
        });
        return copy(old);
    }

    bool (*is_wanted_)(const Inst&);
    std::set<Value> hoisted_;
};

}  // namespace

Function hoist_invariants(const Function& function, bool (*is_wanted)(const Inst&)) {
    return Hoister(is_wanted).run(function);
}

}  // namespace cubex::detail::gen
