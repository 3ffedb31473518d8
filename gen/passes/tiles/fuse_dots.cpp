#include <algorithm>

#include "passes/passes.hpp"
#include "passes/tiles/pass.hpp"
#include "passes/tiles/passes.hpp"

namespace cubex::detail::gen::tiling {
namespace {

// Such a product's sums lose their low bits in a tensor core, and so are added to others outside it.
bool has_narrow_sums(const Inst& dot, const Machine& machine) {
    return is_fp8(dot.args[0]->type.elem) && machine.takes(dot.args[0]->type.elem);
}

class DotFuser : public Rewriter {
public:
    DotFuser(const Function& old, const Form& form) : form_(form), users_(users_of(old)), homes_(old.pool.size()) {
        survey(old.body);
    }

private:
    struct Plan {
        Value dot;
        Value addend;  // or null
    };

    void survey(const Block& old) {
        for (const Inst* inst : old) {
            homes_[inst->id] = &old;
            for (const Block& region : inst->regions) survey(region);
        }
    }

    // Its one user, if that is in its own block.
    [[nodiscard]] Value sole_user(Value value) const {
        const Values& users = users_[value->id];
        return users.size() == 1 && homes_[users[0]->id] == homes_[value->id] ? users[0] : nullptr;
    }

    // If it is a dot, or the sum of one and something else.
    [[nodiscard]] std::optional<Plan> plan_of(Value value) const {
        if (value->op == Op::tile_dot) return Plan{value, nullptr};
        if (!is_map_by(value, Op::add) || value->precise) return {};
        for (const std::size_t side : {1U, 0U}) {
            const Value dot = value->args[side];
            if (dot->op == Op::tile_dot && dot->type == value->type && sole_user(dot) == value &&
                !has_narrow_sums(*dot, form_.machine))
                return Plan{dot, value->args[1 - side]};
        }
        return {};
    }

    [[nodiscard]] Elem fragment_type(const Inst& dot) const {
        const Elem elem = dot.args[0]->type.elem;
        if (elem == Elem::f32 && dot.number != dot_in_tf32) return Elem::none;
        const Elem wider = is_fp8(elem) && !form_.machine.takes(elem) ? Elem::f16 : elem;
        return form_.machine.takes(wider) ? wider : Elem::none;
    }

    [[nodiscard]] Engine engine_of(const Inst& dot) const {
        const Elem elem = fragment_type(dot);
        const u32 rows = dot.type.rows;
        const u32 columns = dot.type.columns;
        const u32 depth = dot.args[0]->type.columns;
        if (elem == Elem::none || rows % fragment_side != 0 || columns % fragment_side != 0 ||
            depth % slice_of(elem) != 0)
            return Engine::scalars;
        const u32 bytes = Type(elem).bytes();
        bool b_is_turned = false;
        for (Value b = dot.args[1]; b->op == Op::tile_transpose; b = b->args[0]) b_is_turned = !b_is_turned;
        const bool suits_groups = form_.machine.has_warpgroups && bytes <= 4 && form_.units % group_units == 0 &&
                                  rows % (group_planes * fragment_side) == 0 && columns <= max_fragment_side &&
                                  depth <= max_fragment_side && suits_swizzle(depth * bytes) &&
                                  (bytes != 2 || b_is_turned || suits_swizzle(columns * bytes));
        return suits_groups ? Engine::warpgroups : Engine::fragments;
    }

    // Whether the variable still holds what was loaded from it, where `here` stands.
    [[nodiscard]] bool still_holds(Value variable, Value loaded, const Inst& here) const {
        if (loaded->op != Op::load || loaded->args[0] != variable || homes_[loaded->id] != homes_[here.id])
            return false;
        const Block& home = *homes_[here.id];
        return std::none_of(std::ranges::find(home, loaded), std::ranges::find(home, &here), [&](const Inst* inst) {
            return inst->op != Op::load && uses(*inst, variable);
        });
    }

    void accumulate(Value variable, const Plan& plan, bool holds_addend) {
        const Inst& dot = *plan.dot;
        const Override from(source, dot.source);
        if (plan.addend != nullptr && !holds_addend) store(variable, spread(get(plan.addend), dot.type));
        Product product{engine_of(dot), plan.addend == nullptr};
        Values args{variable};
        for (std::size_t side = 0; side < 2; ++side) {
            Value operand = get(dot.args[side]);
            for (; operand->op == Op::tile_transpose; operand = operand->args[0])
                product.is_turned[side] = !product.is_turned[side];
            if (product.engine == Engine::scalars && dot.number == dot_in_tf32) {
                const Value bits = map(Op::bit_cast, Elem::u32, {operand});
                operand = map(Op::bit_cast, Elem::f32, {apply(Op::bit_and, {bits, Term(*this, tf32_bits)})});
            }
            args.push_back(cast(operand, product.engine == Engine::scalars ? dot.type.elem : fragment_type(dot)));
        }
        emit(Op::tile_accumulate, {}, args, product.pack());
    }

    // A variable is laid out for one engine.
    bool may_accumulate_in(Value variable, const Plan& plan) {
        return engines_.try_emplace(variable, engine_of(*plan.dot)).first->second == engine_of(*plan.dot);
    }

    Value rewrite(const Inst& old) override {
        if (old.op == Op::store && stored_.contains(&old)) {
            const Plan plan = plan_of(old.args[1]).value();
            accumulate(get(old.args[0]), plan, plan.addend != nullptr && still_holds(old.args[0], plan.addend, old));
            return nullptr;
        }
        const std::optional<Plan> plan = is_tile(&old) ? plan_of(&old) : std::nullopt;
        if (!plan) return copy(old);
        const Value user = sole_user(&old);
        if (user != nullptr && old.op == Op::tile_dot && plan_of(user).value_or(Plan{}).dot == &old) return nullptr;
        if (user != nullptr && user->op == Op::store && may_accumulate_in(user->args[0], *plan)) {
            stored_.insert(user);
            return nullptr;
        }
        const Value variable = emit(Op::var, old.type);
        label(variable, old.label);
        accumulate(variable, *plan, false);
        return load(variable);
    }

    const Form& form_;
    std::vector<Values> users_;
    std::vector<const Block*> homes_;
    std::map<Value, Engine> engines_;
    std::set<Value> stored_;  // the stores that become products
};

// Loads of inputs may stand anywhere, and a stage is held from where its load stands.
class LoadSinker : public Rewriter {
public:
    LoadSinker(const Function& old, const Kernel& kernel) : loads_(operand_loads(old, kernel)) {}

private:
    void rewrite_block(const Block& old) override {
        Values waiting;
        for (const Inst* inst : old) {
            std::erase_if(waiting, [&](Value load) {
                if (uses(*inst, load)) rewrite_one(*load);
                return uses(*inst, load);
            });
            loads_.contains(inst) ? waiting.push_back(inst) : rewrite_one(*inst);
        }
    }

    std::set<Value> loads_;
};

}  // namespace

Function fuse_dots(const Function& function, const Form& form) {
    const Function fused = remove_dead_code(DotFuser(function, form).run(function), true);
    return LoadSinker(fused, form.kernel).run(fused);
}

}  // namespace cubex::detail::gen::tiling
