#include <numeric>

#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

Type words_of(Type type) { return {Elem::u32, type.lanes / 2}; }

class HalfPacker : public Rewriter {
public:
    HalfPacker(const Function& old, Pairs pairs)
        : pairs_(pairs), leader_(old.pool.size()), needs_f32_(old.pool.size()), uses_(old.pool.size()) {
        std::iota(leader_.begin(), leader_.end(), 0U);
        walk(old.body, [&](const Inst& inst) {
            for (const Value arg : inst.args) {
                ++uses_[arg->id];
                if (computes(inst) && computes(*arg) && !inst.precise) leader_[expression_of(*arg)] = inst.id;
            }
        });
        walk(old.body, [&](const Inst& inst) {
            if (computes(inst) && !has_pairwise(inst)) needs_f32_[expression_of(inst)] = true;
        });
    }

private:
    [[nodiscard]] bool is_halves(Type type) const {
        return (type.elem == Elem::f16 || (type.elem == Elem::bf16 && pairs_.has_bf16)) && type.lanes > 1;
    }

    [[nodiscard]] bool computes(const Inst& inst) const {
        const Rule rule = info(inst.op).rule;
        return is_halves(inst.type) && (rule == Rule::numeric || rule == Rule::floating || rule == Rule::int_power);
    }

    [[nodiscard]] bool has_pairwise(const Inst& inst) const {
        if (inst.op == Op::fma) return !inst.precise || pairs_.rounds_fma_once;
        return is_among(inst.op, OpGroup::polynomial, Op::neg, Op::abs, Op::min, Op::max);
    }

    // Operations that feed each other with no rounding between them are one expression.
    u32 expression_of(const Inst& inst) {
        u32 id = inst.id;
        while (leader_[id] != id) id = leader_[id] = leader_[leader_[id]];
        return id;
    }

    Value pairwise(Op op, Type type, const Values& olds) {
        Values args;
        for (const Value old : olds) args.push_back(bit_cast(get(old), words_of(type)));
        return bit_cast(
            emit(Op::pairwise, words_of(type), args, static_cast<u64>(op) << 8 | static_cast<u64>(type.elem)),
            type);
    }

    Value rewrite(const Inst& old) override {
        // Variables hold pairs too, or a loop would take them apart at every turn.
        if (old.op == Op::var && is_halves(old.type)) return emit(Op::var, words_of(old.type));
        if (old.op == Op::load && is_halves(old.type)) return bit_cast(load(get(old.args[0])), old.type);
        if (old.op == Op::store && is_halves(old.args[0]->type)) {
            store(get(old.args[0]), bit_cast(get(old.args[1]), words_of(old.args[0]->type)));
            return nullptr;
        }
        if (!computes(old) || needs_f32_[expression_of(old)]) return copy(old);
        for (std::size_t side = 0; old.op == Op::add && !old.precise && side < 2; ++side) {
            const Inst& term = *old.args[side];
            if (term.op == Op::mul && !term.precise && uses_[term.id] == 1)
                return pairwise(Op::fma, old.type, {term.args[0], term.args[1], old.args[1 - side]});
        }
        return pairwise(old.op, old.type, old.args);
    }

    Pairs pairs_;
    std::vector<u32> leader_;
    std::vector<bool> needs_f32_;
    std::vector<u32> uses_;
};

}  // namespace

Function pack_halves(const Function& function, Pairs pairs) { return HalfPacker(function, pairs).run(function); }

}  // namespace cubex::detail::gen
