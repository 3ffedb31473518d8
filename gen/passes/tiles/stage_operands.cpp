#include <algorithm>

#include "passes/tiles/pass.hpp"
#include "passes/tiles/passes.hpp"

namespace cubex::detail::gen::tiling {
namespace {

class OperandStager : public Rewriter {
public:
    OperandStager(const Function& old, const Form& form)
        : form_(form), depths_(old.pool.size()), is_loaded_(depths_.size()), is_of_indices_(depths_.size()) {
        survey(old.body, 0);
    }

private:
    struct Operand {
        const Inst* product;
        std::size_t side;  // 0 for a

        [[nodiscard]] Value value() const { return product->args[side + 1]; }
        friend auto operator<=>(const Operand&, const Operand&) = default;
    };
    struct Staged {
        Value value;
        bool is_turned;
    };

    void survey(const Block& old, int depth) {
        for (const Inst* inst : old) {
            depths_[inst->id] = depth;
            is_loaded_[inst->id] =
                is_among(inst->op, Op::tile_load, Op::tile_view, Op::tile_index) ||
                (is_among(inst->op, Op::tile_map, Op::tile_transpose, Op::tile_slice, Op::tile_stack) &&
                 std::ranges::all_of(inst->args, [&](Value arg) { return !is_tile(arg) || is_loaded_[arg->id]; }));
            is_of_indices_[inst->id] =
                is_among(inst->op, Op::tile_index, Op::tile_map) &&
                std::ranges::all_of(inst->args, [&](Value arg) { return !is_tile(arg) || is_of_indices_[arg->id]; });
            for (const Block& region : inst->regions) survey(region, depth + (is_loop(inst->op) ? 1 : 0));
            for (std::size_t side = 0; side < 2 && inst->op == Op::tile_accumulate; ++side) {
                const Operand operand{inst, side};
                // A view is not held for longer than its own users need it.
                const bool is_kept = !form_.is_frugal || is_for_registers(operand);
                if (is_invariant(operand) && is_kept && operand.value()->op != Op::tile_view)
                    hoisted_[operand.value()].push_back(operand);
            }
        }
    }

    [[nodiscard]] bool is_invariant(Operand operand) const {
        return depths_[operand.value()->id] < depths_[operand.product->id];
    }

    // Units keep an `a` that they have worked out themselves. With fragments they also keep one that serves a whole
    // loop, and one that a fn makes from indices, as by decoding weights.
    [[nodiscard]] bool is_for_registers(Operand operand) const {
        const Engine engine = Product::of(*operand.product).engine;
        const Value value = operand.value();
        if (operand.side != 0 || engine == Engine::scalars ||
            (form_.machine.register_operands & set_of(value->type.elem)) == 0)
            return false;
        return !is_loaded_[value->id] || (engine == Engine::fragments && is_of_indices_[value->id]) ||
               (engine == Engine::fragments && is_invariant(operand) && value->op != Op::tile_view);
    }

    // Whether it is a loop in each turn of which two products or more put operands in shared memory. If those lie
    // apart, the barrier of one shows that the other's have been read.
    [[nodiscard]] bool takes_turns(const Inst& loop) const {
        const auto puts = [&](const Inst* inst) {
            return inst->op == Op::tile_accumulate && inst->args[2]->op != Op::tile_view && !is_invariant({inst, 1});
        };
        return form_.keeps_apart && loop.op == Op::for_ && !jumps_out(loop.regions[0]) &&
               std::ranges::count_if(loop.regions[0], puts) > 1;
    }

    void stage(const std::vector<Operand>& operands, Block* before_loop) {
        std::vector<std::pair<Operand, Value>> puts;
        for (const Operand& operand : operands) {
            if (staged_.contains(operand)) continue;
            const bool is_turned = Product::of(*operand.product).is_turned[operand.side];
            const bool in_registers = is_for_registers(operand);
            const bool turns = in_registers ? is_turned : must_turn(*operand.product, operand.side, form_);
            const Value value = turns ? transpose(*this, get(operand.value())) : get(operand.value());
            staged_[operand] = {value, is_turned != turns};
            if (in_registers) {
                staged_[operand].value = emit(Op::var, value->type, {}, holds_operand);
                label(staged_[operand].value, operand.value()->label);
                store(staged_[operand].value, value);
            } else if (value->op != Op::tile_view) {
                puts.emplace_back(operand, value);
            }
        }
        if (puts.empty()) return;
        // The last turn may still be reading them.
        if (depth_ > 0 && before_loop == nullptr) sync(*this, form_);
        Values tiles;
        for (const auto& [operand, value] : puts) {
            const Value old = operand.value();
            const char* name = old->label == nullptr && old->op == Op::tile_load ? old->args[0]->text : old->label;
            const Override at(block, before_loop != nullptr ? before_loop : block);
            tiles.push_back(Stages(*this, form_.machine, value->type, 1, name).at({*this, 0U}).emit(*this));
        }
        for (std::size_t i = 0; i < puts.size(); ++i) emit(Op::tile_put, {}, {tiles[i], puts[i].second});
        sync(*this, form_);
        for (std::size_t i = 0; i < puts.size(); ++i)
            staged_[puts[i].first].value = emit(Op::tile_view, puts[i].second->type, {tiles[i]});
    }

    Value rewrite_regions(const Inst& old) {
        Block declarations;
        const Override apart(before_loop_, takes_turns(old) ? &declarations : nullptr);
        const Override within(depth_, depth_ + (is_loop(old.op) ? 1 : 0));
        const Value made = copy(old);
        block->insert(block->end() - 1, declarations.begin(), declarations.end());
        return made;
    }

    Value rewrite(const Inst& old) override {
        if (old.op == Op::tile_accumulate) {
            stage({{&old, 0}, {&old, 1}}, before_loop_);
            const Staged a = staged_.at({&old, 0});
            const Staged b = staged_.at({&old, 1});
            Product product = Product::of(old);
            product.is_turned = {a.is_turned, b.is_turned};
            return emit(old.op, {}, {get(old.args[0]), a.value, b.value}, product.pack());
        }
        const Value made = old.regions.empty() ? copy(old) : rewrite_regions(old);
        label(made, old.label);
        if (hoisted_.contains(&old)) stage(hoisted_[&old], nullptr);
        return made;
    }

    const Form& form_;
    std::vector<int> depths_;          // in loops
    std::vector<bool> is_loaded_;      // whether it owes nothing to a product or a variable
    std::vector<bool> is_of_indices_;  // or to a load either
    std::map<Value, std::vector<Operand>> hoisted_;
    std::map<Operand, Staged> staged_;
    int depth_ = 0;
    Block* before_loop_ = nullptr;  // the declarations of the loop at hand, if it takes_turns
};

}  // namespace

Function stage_operands(const Function& function, const Form& form) {
    return OperandStager(function, form).run(function);
}

}  // namespace cubex::detail::gen::tiling
