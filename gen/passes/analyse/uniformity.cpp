#include "passes/analyse/uniformity.hpp"

#include <algorithm>

namespace cubex::detail::gen {

Uniformity::Uniformity(const Function& function, const Kernel& kernel, const Target& target)
    : kernel_(kernel),
      plane_dim_(plane_dim_of(kernel, target)),
      values_(function.pool.size()),
      flows_(values_.size()),
      depths_(values_.size()) {
    do {
        changed_ = false;
        ended_ = {};
        visit(function.body);
    } while (changed_);
}

void Uniformity::raise(Value value, Varies varies) {
    changed_ = changed_ || varies > values_[value->id];
    values_[value->id] = std::max(values_[value->id], varies);
}

Uniformity::Flow Uniformity::flow_from(std::size_t depth) const {
    Flow flow;
    for (; depth < around_.size(); ++depth) {
        if (of(around_[depth]) > flow.varies) flow = {of(around_[depth]), around_[depth]};
    }
    return flow;
}

Varies Uniformity::derive(const Inst& inst) const {
    Varies varies = Varies::by_cube;
    for (const Value arg : inst.args) varies = std::max(varies, of(arg));

    const auto is_unit = [](Value value) {
        if (value->op == Op::cast && value->type == Elem::u64) value = value->args[0];
        return value->op == Op::unit_pos && value->number == all_axes;
    };
    const auto whole_planes = [&](u64 units) { return plane_dim_ != 0 && units % plane_dim_ == 0; };
    const auto by_planes = [&](Value unit, Value count) {
        return is_unit(unit) && count->is_constant() && whole_planes(count->number);
    };
    switch (inst.op) {
        case Op::fragment_length:
        case Op::assume_uniform: return Varies::by_cube;
        case Op::plane_pos: return Varies::by_plane;
        case Op::unit_pos:
        case Op::absolute_pos: {
            const bool across =
                (inst.number == 1 || inst.number == 2) && kernel_.units() != 0 && whole_planes(kernel_.cube[0]);
            return across ? Varies::by_plane : Varies::by_unit;
        }
        case Op::lt: return by_planes(inst.args[0], inst.args[1]) ? Varies::by_plane : varies;
        case Op::le: return by_planes(inst.args[1], inst.args[0]) ? Varies::by_plane : varies;
        case Op::shr:
        case Op::native_shr: {
            const Value count = inst.args[1];
            return is_unit(inst.args[0]) && count->is_constant() && count->number < 32 &&
                           whole_planes(1ULL << count->number)
                       ? Varies::by_plane
                       : varies;
        }
        case Op::plane_ballot:
        case Op::plane_all:
        case Op::plane_any:
        case Op::plane_sum:
        case Op::plane_prod:
        case Op::plane_min:
        case Op::plane_max:
        case Op::plane_broadcast_first:
        case Op::whole_plane:
        case Op::warp_mask:
        case Op::warp_ballot:
        case Op::warp_reduce: return Varies::by_plane;
        case Op::warp_shuffle:
            if (static_cast<Op>(inst.number) != Op::plane_shuffle) return Varies::by_unit;
            return std::max(Varies::by_plane, of(inst.args[1]));
        case Op::fragment:
        case Op::unit_pos_plane: return Varies::by_unit;
        default: return is_atomic(inst.op) || info(inst.op).effect == Effect::together ? Varies::by_unit : varies;
    }
}

void Uniformity::visit(const Block& block) {
    for (const Inst* inst : block) {
        const Flow flow = flow_from(0);
        flows_[inst->id] = ended_.varies > flow.varies ? ended_ : flow;
        depths_[inst->id] = around_.size();
        raise(inst, derive(*inst));

        if (inst->op == Op::store) {
            // Units that see one variable agree on it unless they part between its declaration and a store.
            const Value root = root_of(inst->args[0]);
            if (root->op == Op::var || root->op == Op::local)
                raise(root, std::max(of(inst), flow_from(depths_[root->id]).varies));
        } else if (inst->op == Op::assembly) {
            for (u32 i = 0; i < Assembly::of(*inst).outputs; ++i) raise(root_of(inst->args[i]), Varies::by_unit);
        } else if (info(inst->op).effect == Effect::jumps) {
            for (std::size_t depth = around_.size(); depth-- > 0;) {
                if (!is_loop(around_[depth]->op)) continue;
                raise(around_[depth], flow_from(depth).varies);
                if (inst->op != Op::terminate_) break;
            }
            if (inst->op == Op::terminate_ && flow.varies > ended_.varies) ended_ = {flow.varies, inst};
        }

        around_.push_back(inst);
        const Flow before = ended_;
        Flow after = ended_;
        for (const Block& region : inst->regions) {
            ended_ = before;
            visit(region);
            if (ended_.varies > after.varies) after = ended_;
        }
        ended_ = after;
        around_.pop_back();
    }
}

}  // namespace cubex::detail::gen
