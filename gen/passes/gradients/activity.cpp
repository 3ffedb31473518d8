#include "passes/gradients/activity.hpp"

#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "ir/tiles.hpp"
#include "passes/gradients/rules.hpp"

namespace cubex::detail::gen::gradients {
namespace {

using Edges = std::vector<std::vector<u32>>;

std::vector<bool> reached(const Edges& edges, std::vector<u32> pending) {
    std::vector<bool> found(edges.size());
    while (!pending.empty()) {
        const u32 next = pending.back();
        pending.pop_back();
        if (found[next]) continue;
        found[next] = true;
        pending.insert(pending.end(), edges[next].begin(), edges[next].end());
    }
    return found;
}

// An integer varies only if it holds the bits of a float, so that such a use can be refused.
bool passes_on(const Inst& inst, Value arg) {
    const Op op = operation_of(inst);
    if (op == Op::invoke) return true;
    if (is_piecewise_constant(op) || is_among(op, Op::address, Op::tile_load)) return false;
    if (op == Op::accumulating) return arg == inst.args[0];
    const bool gives_float = is_float(inst.type.elem);
    return gives_float || (is_int(inst.type.elem) && (op == Op::bit_cast || is_int(arg->type.elem)));
}

bool is_outside(Value place) { return is_among(root_of(place)->op, Op::input, Op::buffer); }

bool changes_outside(const Inst& inst) {
    const bool writes = is_among(inst.op, Op::store, Op::tile_store, Op::copy_async) || is_atomic(inst.op);
    return (writes && is_outside(inst.args[0])) || is_among(inst.op, Op::print_, Op::terminate_);
}

[[noreturn]] void refuse_effect(const Inst& inst, const char* where) {
    const std::string what = inst.op == Op::store        ? "changes what lies outside it"
                             : inst.op == Op::tile_store ? "stores a tile"
                                                         : concat("has ", info(inst.op).name);
    throw UserError(concat(where, " can have no effect, and this ", what, ": give that as a result instead"),
                    inst.source);
}

// Such a fn is not looked into, so it may involve other units.
void check_custom(const Kernel& kernel, const Function& body) {
    walk(body.body, [&](const Inst& inst) {
        if (changes_outside(inst)) refuse_effect(inst, "a fn with its own gradient");
        if (inst.op == Op::invoke) check_custom(kernel, *kernel.derivations[inst.number].body);
    });
}

void check_effects(const Kernel& kernel, const Inst& inst) {
    if (changes_outside(inst)) refuse_effect(inst, "a fn that is differentiated");
    if (inst.op == Op::invoke) return check_custom(kernel, *kernel.derivations[inst.number].body);
    const bool is_shared = inst.op == Op::shared || is_of_matrices(inst.op) || is_atomic_or_fence(inst.op);
    if (is_shared || info(inst.op).effect == Effect::together || is_among(inst.op, OpGroup::barrier)) {
        throw UserError(concat("a fn that is differentiated cannot involve other units, as this ",
                               inst.op == Op::shared ? "shared array" : info(inst.op).name,
                               " does: take it outside, use tiles, or give that part a rule by with_gradient"),
                        inst.source);
    }
}

void check_active(const Kernel& kernel, const Inst& inst, const std::vector<bool>& varied) {
    const auto refuse = [&](const char* what, const char* way) {
        throw UserError(concat(what, " has no derivative: ", way), inst.source);
    };
    const Op op = operation_of(inst);
    if (op == Op::bit_cast && is_float(inst.args[0]->type.elem))
        refuse("the bit_cast of a float", "write stop_gradient around its operand, or give a rule by with_gradient");
    if (is_among(op, Op::tile_reduce, Op::tile_scan) && Join::of(inst.number).op == Op::call)
        refuse("a reduction or a scan by a fn", "give it a rule by with_gradient");
    for (std::size_t i = 0; i < inst.args.size(); ++i) {
        if (!varied[inst.args[i]->id]) continue;
        if (op == Op::invoke && !kernel.derivations[inst.number].varies(i))
            refuse("what a fn with its own gradient captures", "pass it as an argument, or through stop_gradient");
        if (op == Op::call && (inst.args[i]->type.lanes > 1 || inst.args[i]->op == Op::local))
            refuse("a Line that a fn takes beside the elements of tiles", "pass its lanes");
    }
}

}  // namespace

Op operation_of(const Inst& inst) { return inst.op == Op::tile_map ? Mapping::of(inst).op : inst.op; }

Activity::Activity(const Kernel& kernel, u64 derivation, const Function& body) : active_(body.pool.size()) {
    Edges forward(body.pool.size());
    Edges backward(body.pool.size());
    std::vector<u32> sources;
    std::vector<u32> sinks;
    const auto link = [&](Value from, Value to) {
        forward[from->id].push_back(to->id);
        backward[to->id].push_back(from->id);
    };
    walk(body.body, [&](const Inst& inst) {
        check_effects(kernel, inst);
        const bool is_source = inst.op == Op::input ? kernel.derivations[derivation].varies(inst.number)
                                                    : inst.op == Op::accumulating && inst.number == derivation;
        if (is_source && is_float(inst.type.elem)) sources.push_back(inst.id);
        if (inst.op == Op::store) return link(inst.args[1], root_of(inst.args[0]));
        if (inst.op == Op::load) return link(root_of(inst.args[0]), &inst);
        for (const Value arg : inst.args) {
            if (inst.op == Op::results && is_float(arg->type.elem)) sinks.push_back(arg->id);
            if (passes_on(inst, arg)) link(arg, &inst);
        }
    });
    const std::vector<bool> varied = reached(forward, sources);
    const std::vector<bool> useful = reached(backward, sinks);
    walk(body.body, [&](const Inst& inst) {
        active_[inst.id] = varied[inst.id] && useful[inst.id];
        if (active_[inst.id]) check_active(kernel, inst, varied);
    });
    mark_regions(body.body);
}

bool Activity::mark_regions(const Block& block) {
    bool any = false;
    for (const Inst* inst : block) {
        if (inst->op == Op::store) active_[inst->id] = active_[root_of(inst->args[0])->id];
        for (const Block& region : inst->regions) {
            if (mark_regions(region)) active_[inst->id] = true;
        }
        any = any || active_[inst->id];
    }
    return any;
}

}  // namespace cubex::detail::gen::gradients
