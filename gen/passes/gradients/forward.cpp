// Forward mode: each active instruction is followed by its tangent, and each active variable has a shadow beside it.
#include "passes/gradients/differentiator.hpp"

namespace cubex::detail::gen::gradients {
namespace {

class Forward : public Differentiator {
public:
    Forward(const Task& task, const Function& body) : Differentiator(task, body), tangents_(body.pool.size()) {}

private:
    [[nodiscard]] Slope tangent(Value old) const { return is_active_(old) ? tangents_[old->id] : Slope{}; }
    Value whole_tangent(Value old) { return value_of(*this, tangent(old), old->type); }

    Value rewrite(const Inst& old) override {
        if (old.op == Op::results) {
            Values all;
            for (const Value result : old.args) all.push_back(cast(get(result), widened(result->type).elem));
            for (const Value result : old.args) all.push_back(whole_tangent(result));
            return emit(Op::results, {}, all);
        }
        const Value made = copy(old);
        if (!is_active_(&old) || !old.regions.empty()) return made;
        if (is_among(old.op, Op::var, Op::local)) {
            shadows_[old.id] = declare_shadow(old);
        } else if (old.op == Op::store) {
            store_slope(shadow_of(*old.args[0]), tangent(old.args[1]));
        } else if (old.op == Op::invoke) {
            transpose_rule(old);
        } else {
            tangents_[old.id] = tangent_of(old);
        }
        return made;
    }

    Slope tangent_of(const Inst& old) {
        const Value first = old.args.empty() ? nullptr : old.args[0];
        switch (old.op) {
            case Op::input: return given_slope(old.number - own_.first_varied, old.type);
            case Op::load: return load_slope(shadow_of(*first));
            case Op::result_of: return results_[first->id][old.number];
            case Op::line: {
                std::vector<Slope> lanes;
                for (const Value lane : old.args) lanes.push_back(tangent(lane));
                return joined_lanes(lanes, old.type.elem);
            }
            case Op::extract:
            case Op::tile_item:
            case Op::tile_transpose:
            case Op::tile_slice:
                return moved(tangent(first), first->type, [&](Value whole) {
                    Values args = args_of(old);
                    args[0] = whole;
                    return emit(old.op, with_elem(old.type, whole->type.elem), args, old.number);
                });
            case Op::tile_stack: {
                const auto stacked = [&](const auto& part) {
                    const Value one = part(*this, tangent(first), first->type);
                    const Value two = part(*this, tangent(old.args[1]), old.args[1]->type);
                    return emit(old.op, with_elem(old.type, one->type.elem), {one, two}, old.number);
                };
                return {stacked(value_of), stacked(live_of), true};
            }
            case Op::tile_scan: return {emit(old.op, widened(old.type), {whole_tangent(first)}, old.number)};
            case Op::tile_reduce: {
                const bool adds = Join::of(old.number).op == Op::add;
                return summed_to(*this,
                                 adds ? tangent(first) : share_of_extreme(old, tangent(first)),
                                 first->type,
                                 old.type);
            }
            case Op::tile_dot: {
                const Value second = old.args[1];
                const Slope left{tangent(first) ? multiply(old, whole_tangent(first), get(second)) : nullptr};
                return sum(*this, left, {tangent(second) ? multiply(old, get(first), whole_tangent(second)) : nullptr});
            }
            default: {
                Slope total;
                for (std::size_t i = 0; i < old.args.size(); ++i)
                    total = sum(*this, total, scaled(old, i, tangent(old.args[i]), old.type.elem));
                return total;
            }
        }
    }

    // A rule is linear in its seed, so its own gradient by that seed gives the tangents.
    void transpose_rule(const Inst& old) {
        const Derivation custom = task_.kernel.derivations[old.number];
        std::vector<Type> types;
        for (const Value result : results_of(*custom.body)) types.push_back(widened(result->type));
        Values operands = args_of(old);
        std::vector<Slope> taken;
        for (u32 i = 0; i < custom.varied; ++i) {
            taken.push_back(tangent(old.args[i]));
            operands.push_back(whole_tangent(old.args[i]));
        }
        const Derivation transposed{.mode = Derivation::Mode::reverse,
                                    .body = custom.rule,
                                    .first_varied = custom.first_seed,
                                    .varied = static_cast<u32>(types.size()),
                                    .first_seed = static_cast<u32>(old.args.size())};
        results_[old.id] = from_rule(invoke(transposed, operands, types), taken);
    }

    std::vector<Slope> tangents_;
    std::map<u32, std::vector<Slope>> results_;  // by the id of a custom invoke
};

}  // namespace

Function derive_forward(const Task& task, const Function& body) { return Forward(task, body).run(body); }

}  // namespace cubex::detail::gen::gradients
