#include "targets/cpu/independence.hpp"

#include <algorithm>
#include <set>

namespace cubex::detail::gen::cpu {
namespace {

// Addresses that agree in this lie a constant apart.
std::pair<Value, u32> base_of(const Inst& address) {
    Value index = address.args[1];
    while (index->op == Op::add && index->args[1]->is_constant()) index = index->args[0];
    return {index->is_constant() ? nullptr : index, Step::of(address).stride};
}

}  // namespace

bool is_independent(const std::vector<const Inst*>& body, const Kernel& kernel) {
    const auto is_in_place = [&](Value root) {
        const Slot slot = Slot::of(*root);
        return root->op == Op::buffer && slot.source == Source::address &&
               kernel.parameters[slot.parameter].type->access == Access::read_changing;
    };
    // A buffer may be named more than once.
    const auto identity = [](Value root) {
        const bool is_named = root->op == Op::buffer && !is_chosen_buffer(*root);
        return std::pair(is_named ? Op::buffer : Op::local, is_named ? root->number : root->id);
    };
    // One that is chosen at run time may be any other of its family.
    std::map<u32, std::set<Value>> families;
    const auto may_be_another = [&](Value root) {
        if (root->op != Op::buffer || Slot::of(*root).source != Source::address || kernel.is_input(*root)) return false;
        std::set<Value>& kin = families[kernel.family_of(*root)];
        kin.insert(root);
        return kin.size() > 1 && std::ranges::any_of(kin, [](Value one) { return is_chosen_buffer(*one); });
    };

    std::map<std::pair<Op, u64>, std::pair<Value, u32>> stored;
    bool has_stored_to_buffer = false;
    bool independent = true;
    const auto visit = [&](const Inst& inst) {
        if (inst.op == Op::local || is_atomic_or_fence(inst.op)) independent = false;
        if ((inst.op != Op::load && inst.op != Op::store) || inst.args[0]->op != Op::address) return;
        const Value root = root_of(inst.args[0]);
        const auto earlier = stored.find(identity(root));
        if (earlier != stored.end() && earlier->second != base_of(*inst.args[0])) independent = false;
        if ((has_stored_to_buffer && is_in_place(root)) || may_be_another(root)) independent = false;
        if (inst.op != Op::store) return;
        stored.emplace(identity(root), base_of(*inst.args[0]));
        has_stored_to_buffer = has_stored_to_buffer || root->op == Op::buffer;
    };
    for (const Inst* inst : body) {
        visit(*inst);
        for (const Block& region : inst->regions) walk(region, visit);
    }
    return independent;
}

}  // namespace cubex::detail::gen::cpu
