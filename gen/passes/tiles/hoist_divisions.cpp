#include <algorithm>

#include "passes/tiles/pass.hpp"
#include "passes/tiles/passes.hpp"

namespace cubex::detail::gen::tiling {
namespace {

class DivisionHoister : public Rewriter {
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
            if (is_among(inst.op, Op::div, Op::rem) && is_int(inst.type.elem) && !inst.args[1]->is_constant())
                hoist(&inst, invariant);
        });
        return copy(old);
    }

    std::set<Value> hoisted_;
};

}  // namespace

Function hoist_divisions(const Function& function) { return DivisionHoister().run(function); }

}  // namespace cubex::detail::gen::tiling
