#include <bit>

#include "passes/analyse/ranges.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class Prover : public RangeRewriter {
    using RangeRewriter::RangeRewriter;

    // At each use, since a value that was defined earlier may be known better here.
    Value get(Value old) override {
        const bool place = old->op == Op::address || old->op == Op::buffer || old->op == Op::scratch ||
                           old->op == Op::shared_of || info(old->op).effect == Effect::declares;
        if (place || old->is_constant() || old->type.lanes != 1) return Rewriter::get(old);
        if (old->type == Elem::boolean) {
            if (const std::optional<bool> known = ranges_.decide(old)) return truth(*known);
            // The guard of several axes, some of which are proved.
            if (old->op == Op::bit_and) {
                for (std::size_t part = 0; part < 2; ++part) {
                    if (ranges_.decide(old->args[part]) == true) return get(old->args[1 - part]);
                }
            }
        } else if (is_int(old->type.elem)) {
            const Interval interval = ranges_.of(old, 1);
            if (interval.low == interval.high) return constant(old->type, static_cast<u64>(interval.low));
        }
        return Rewriter::get(ranges_.earliest(old));
    }

    Value rewrite(const Inst& old) override {
        if (!is_int(old.type.elem) || old.type.lanes != 1 || old.args.size() != 2) return copy(old);
        const Value a = old.args[0];
        const Value b = old.args[1];
        if (old.op == Op::min || old.op == Op::max) {
            if (ranges_.is_below(a, b, false)) return get(old.op == Op::min ? a : b);
            if (ranges_.is_below(b, a, false)) return get(old.op == Op::min ? b : a);
        }
        if (old.op == Op::bit_and && b->is_constant() && std::has_single_bit(b->number + 1)) {
            if (ranges_.of(a).low >= 0 && ranges_.of(a).high <= b->integer()) return get(a);
        }
        return copy(old);
    }
};

}  // namespace

Function prove_ranges(const Function& function) { return Prover(function).run(function); }

}  // namespace cubex::detail::gen
