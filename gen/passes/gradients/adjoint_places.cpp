#include "passes/gradients/adjoint_places.hpp"

#include <algorithm>

namespace cubex::detail::gen::gradients {
namespace {

// Not all units need take a branch, so tiles stay out of it.
bool may_sink(const Inst& inst) {
    return info(inst.op).effect == Effect::pure && is_float(inst.type.elem) && !inst.type.is_tile() &&
           !is_among(inst.op,
                     Op::input,
                     Op::var,
                     Op::local,
                     Op::address,
                     Op::accumulating,
                     Op::invoke,
                     Op::result_of) &&
           std::ranges::none_of(inst.args, [](Value arg) { return arg->type.is_tile(); });
}

}  // namespace

AdjointPlaces::AdjointPlaces(const Function& body, const Activity& is_active) : values_(body.pool.size()) {
    blocks_[&body.body] = {};
    visit(body.body, is_active);
}

void AdjointPlaces::note_use(Value value, const Block* user) {
    OfValue& own = values_[value->id];
    if (own.place == nullptr) own.place = user;
    while (own.place != user) {
        const Block*& deeper = blocks_.at(own.place).depth > blocks_.at(user).depth ? own.place : user;
        deeper = blocks_.at(deeper).parent;
        own.is_used_within = true;
    }
}

void AdjointPlaces::visit(const Block& block, const Activity& is_active) {
    for (Inst* inst : Block(block.rbegin(), block.rend())) {
        if (!is_active(inst) && inst->op != Op::results) continue;
        OfValue& own = values_[inst->id];
        const Block* users = own.place != nullptr ? own.place : &block;
        own.place = may_sink(*inst) ? users : &block;
        for (const Block* outer = own.place; outer != &block; outer = blocks_.at(outer).parent) {
            if (blocks_.at(outer).is_loop) own.place = blocks_.at(outer).parent;
        }
        own.is_used_within = own.is_used_within || own.place != users;
        if (inst->op != Op::results) blocks_.at(own.place).sweep.push_back(inst);
        for (const Value arg : inst->args) {
            if (is_active(arg)) note_use(arg, own.place);
        }
        for (const Block& region : inst->regions) {
            blocks_[&region] = {&block, blocks_.at(&block).depth + 1, is_loop(inst->op)};
            visit(region, is_active);
        }
    }
}

}  // namespace cubex::detail::gen::gradients
