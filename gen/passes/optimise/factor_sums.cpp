// In a loop, s * x + t * x becomes (s + t) * x if no turn changes s and t, so that their sum can be hoisted. The lanes
// of a seed are such values, so the gradient of a vector then costs little more than a scalar's.
#include <algorithm>

#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

// Whether it may have a rounding error as large as that of distributing a product over a sum with it. Exact values may
// cancel exactly, as two positions do, and that must not be lost.
bool is_inexact(Value value) { return value->op == Op::div && value->number == scales_slope; }

class Factorer : public Rewriter {
public:
    explicit Factorer(const Function& old) : depths_(old.pool.size()), is_part_(old.pool.size()) {
        const std::vector<u32> uses = count_uses(old);
        walk(old.body, [&](const Inst& inst) {
            for (const Value arg : inst.args)
                is_part_[arg->id] = is_free_sum(inst) && is_free_sum(*arg) && uses[arg->id] == 1;
        });
    }

private:
    // What is new, by the id of the old value that it multiplies.
    struct Terms {
        Values fixed;
        std::map<u32, Values> factors;
        Values others;

        [[nodiscard]] bool gain() const {
            return fixed.size() > 1 || std::ranges::any_of(factors, [](auto& one) { return one.second.size() > 1; });
        }
    };

    [[nodiscard]] bool is_fixed(Value old) const { return depths_[old->id] < depth_; }
    // Its operand that is fixed and then the other, if it is that operation on such a pair.
    [[nodiscard]] std::pair<Value, Value> halves_of(Value old, Op op) const {
        if (old->op != op || old->precise || is_fixed(old->args[0]) == is_fixed(old->args[1])) return {};
        return is_fixed(old->args[0]) ? std::pair(old->args[0], old->args[1]) : std::pair(old->args[1], old->args[0]);
    }

    Value rewrite(const Inst& old) override {
        const Override deeper(depth_, depth_ + (is_loop(old.op) ? 1 : 0));
        u32& depth = depths_[old.id] = info(old.op).effect == Effect::pure ? 0 : depth_;
        for (const Value arg : old.args) depth = std::max(depth, depths_[arg->id]);
        if (depth_ == 0 || !is_free_sum(old) || is_part_[old.id] || is_fixed(&old)) return copy(old);

        Terms terms = terms_of(old);
        if (!terms.gain()) return copy(old);
        Values parts = std::move(terms.fixed);
        for (const auto& [id, factors] : terms.factors) parts.push_back(apply(Op::mul, {sum(factors), values_[id]}));
        parts.insert(parts.end(), terms.others.begin(), terms.others.end());
        return sum(parts);
    }

    Terms terms_of(const Inst& whole) {
        Terms terms;
        for (Values left = whole.args; !left.empty();) {
            const Value term = left.back();
            left.pop_back();
            const auto [factor, varying] = halves_of(term, Op::mul);
            if (is_fixed(term)) {
                terms.fixed.push_back(get(term));
            } else if (is_part_[term->id]) {
                left.insert(left.end(), term->args.begin(), term->args.end());
            } else if (factor == nullptr) {
                terms.others.push_back(get(term));
            } else if (const auto [offset, rest] = halves_of(varying, Op::add); offset != nullptr && is_inexact(rest)) {
                terms.fixed.push_back(apply(Op::mul, {get(factor), get(offset)}));
                terms.factors[rest->id].push_back(get(factor));
            } else {
                terms.factors[varying->id].push_back(get(factor));
            }
        }
        return terms;
    }

    Value sum(const Values& terms) {
        Value total = terms[0];
        for (std::size_t i = 1; i < terms.size(); ++i)
            total = emit(Op::add, total->type, {total, terms[i]}, sums_slopes);
        return total;
    }

    u32 depth_ = 0;              // of loops
    std::vector<u32> depths_;    // by id: that of the innermost loop whose turns may change it
    std::vector<bool> is_part_;  // by id: whether it is a sum whose only use is in another
};

}  // namespace

Function factor_sums(const Function& function) { return Factorer(function).run(function); }

}  // namespace cubex::detail::gen
