#include <algorithm>

#include "ir/text.hpp"
#include "passes/tiles/pass.hpp"
#include "passes/tiles/passes.hpp"

namespace cubex::detail::gen::tiling {
namespace {

// What a unit needs besides its tiles.
constexpr u32 other_registers = 32;

class ProductDelayer : public Rewriter {
public:
    ProductDelayer(const Function& old, Form& form) : form_(form), users_(users_of(old)) {}

    // Warpgroups pass a turn round, at a named barrier each. The last gives the first its first, and so one is left
    // over.
    Function finish(const Function& old) {
        values_.assign(old.pool.size(), nullptr);
        if (!contains(old.body, [&](const Inst& inst) { return plan_of(inst).has_value(); })) return run(old);
        group_ =
            apply(Op::plane_broadcast_first, {Term(*this, emit(Op::unit_pos, Elem::u32, {}, all_axes)) / group_units});
        if_(apply(Op::eq, {group_, Term(*this, form_.groups() - 1)}), [&] { pass_turn(); });
        rewrite_block(old.body);
        if_(apply(Op::eq, {group_, Term(*this, 0U)}), [&] { wait_turn(); });
        return std::move(function);
    }

private:
    struct Plan {
        Value first;
        Value after_first;  // the first instruction after it that is no release
        Value operand;      // the variable that carries the last product's `a` into the next turn
        Block late;         // that product, with the stage that it takes and releases
    };

    void wait_turn() {
        if (form_.groups() > 1) emit(Op::sync_units, {}, {Term(*this, group_) + 1U}, u64{2} * group_units);
    }
    void pass_turn() {
        if (form_.groups() > 1)
            emit(Op::arrive_units, {}, {(Term(*this, group_) + 1U) % form_.groups() + 1U}, u64{2} * group_units);
    }

    // The instructions from a take_stage to its release, if they serve this product alone.
    [[nodiscard]] Block with_stage(const Block& body, Block::const_iterator product) const {
        Block late{*product};
        Value value = (*product)->args[2];
        for (; std::ranges::count(body, value) != 0 && users_[value->id].size() == 1;
             value = value->args[value->op == Op::shared_tile ? 1 : 0]) {
            late.insert(late.begin(), *std::ranges::find(body, value));
            if (value->op != Op::take_stage) continue;
            const auto release = std::find_if(product, body.end(), [&](const Inst* inst) {
                return inst->op == Op::release_stage && inst->args[0] == value->args[1];
            });
            if (release == body.end()) break;
            late.push_back(*release);
            return late;
        }
        return {};
    }

    [[nodiscard]] std::optional<Plan> plan_of(const Inst& loop) const {
        if (loop.op != Op::for_ || jumps_out(loop.regions[0])) return {};
        const Block& body = loop.regions[0];
        const auto multiplies = [](const Inst* inst) { return is_by_groups(*inst); };
        if (std::ranges::count_if(body, multiplies) < 2) return {};
        const auto first = std::ranges::find_if(body, multiplies);
        const auto last = std::find_if(body.rbegin(), body.rend(), multiplies).base() - 1;
        const Value sums = (*last)->args[0];
        const Value operand = (*last)->args[1];
        const auto takes_sums = [&](const Inst* inst) { return uses(*inst, sums); };
        const auto takes_operand = [&](const Inst* inst) { return uses(*inst, operand); };
        const u32 words = (sums->type.elements() + (*first)->args[0]->type.elements() +
                           operand->type.elements() * Type(operand->type.elem).bytes() / 4) /
                          form_.units;
        const Block late = with_stage(body, last);
        if (operand->op != Op::var || std::ranges::count(body, operand) == 0 || std::ranges::count(body, sums) != 0 ||
            late.empty() || std::any_of(body.begin(), first + 1, takes_sums) ||
            std::any_of(body.begin(), first + 1, takes_operand) || std::any_of(last + 1, body.end(), takes_sums) ||
            words + other_registers > registers_of(form_).of_consumer)
            return {};
        return Plan{
            *first,
            *std::find_if(first + 1, body.end(), [](const Inst* inst) { return inst->op != Op::release_stage; }),
            operand,
            late};
    }

    void rewrite_turn(const Inst& loop, const Plan& plan, Value turn) {
        set(loop, turn);
        for (const Inst* inst : loop.regions[0]) {
            if (inst == plan.first) wait_turn();
            if (inst == plan.after_first) {
                if (!turn->is(0)) rewrite_block(plan.late);
                pass_turn();
            }
            if (inst != plan.operand && std::ranges::count(plan.late, inst) == 0) rewrite_one(*inst);
        }
    }

    Value rewrite(const Inst& old) override {
        const std::optional<Plan> plan = plan_of(old);
        if (!plan) return copy(old);
        const Value count = get(old.args[0]);
        if_(apply(Op::ne, {count, like(count, 0)}), [&] {
            rewrite_one(*plan->operand);
            rewrite_turn(old, *plan, like(count, 0));
            Inst* rest = emit(Op::for_, old.type, {apply(Op::sub, {count, like(count, 1)})});
            inside(rest->regions[0], [&] { rewrite_turn(old, *plan, apply(Op::add, {rest, like(count, 1)})); });
            rewrite_block(plan->late);
        });
        form_.report.push_back(concat("pipeline: the product into ",
                                      name_of(plan->late.end()[-2]->args[0]),
                                      " starts a turn late, and runs beside the element-wise work"));
        return nullptr;
    }

    Form& form_;
    std::vector<Values> users_;
    Value group_ = nullptr;
};

}  // namespace

Function delay_products(const Function& function, Form& form) {
    return ProductDelayer(function, form).finish(function);
}

}  // namespace cubex::detail::gen::tiling
