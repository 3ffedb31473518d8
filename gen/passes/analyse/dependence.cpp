#include "passes/analyse/dependence.hpp"

#include <algorithm>
#include <utility>

namespace cubex::detail::gen {

Dependence::Dependence(const Function& function, const std::function<bool(const Inst&)>& is_source)
    : values_(function.pool.size()), flows_(values_.size()) {
    walk(function.body, [&](const Inst& inst) { raise(&inst, is_source(inst)); });
    while (std::exchange(changed_, false)) visit(function.body, nullptr, false);
}

void Dependence::raise(Value value, bool depends) {
    if (depends && !of(value)) changed_ = values_[value->id] = true;
}

void Dependence::visit(const Block& block, const Inst* loop, bool flow) {
    for (const Inst* inst : block) {
        flows_[inst->id] = flow;
        raise(inst, std::ranges::any_of(inst->args, [&](Value arg) { return of(arg); }));
        if (is_among(inst->op, Op::store, Op::tile_accumulate) &&
            is_among(root_of(inst->args[0])->op, Op::var, Op::local))
            raise(root_of(inst->args[0]), flow || of(inst));
        if (info(inst->op).effect == Effect::jumps) raise(loop, flow);
        for (const Block& region : inst->regions) visit(region, is_loop(inst->op) ? inst : loop, flow || of(inst));
    }
}

}  // namespace cubex::detail::gen
