// A compiler must allow for a 32-bit index to wrap around, so it works out each address afresh, in its own register.
// Given the same sum in 64 bits, it steps one pointer and reaches the rest by constant offsets.
#include "passes/passes.hpp"
#include "passes/ranges.hpp"

namespace cubex::detail::gen {
namespace {

// Past this an index is hardly affine.
constexpr int max_depth = 8;

class IndexWidener : public RangeRewriter {
    using RangeRewriter::RangeRewriter;

    [[nodiscard]] Wide greatest(Value value) const {
        const Interval interval = ranges_.of(value);
        return interval.high >> interval.zeros << interval.zeros;
    }

    [[nodiscard]] bool is_exact(Value value, int depth) const {
        if (depth == 0 || (value->op != Op::add && value->op != Op::mul)) return false;
        const Wide a = greatest(value->args[0]);
        const Wide b = greatest(value->args[1]);
        return value->number == never_wraps || (value->op == Op::add ? a + b : a * b) <= mask_of(Elem::u32);
    }

    [[nodiscard]] bool follows_loop(Value value, int depth) const {
        if (!is_exact(value, depth)) return value->op == Op::for_;
        return follows_loop(value->args[0], depth - 1) || follows_loop(value->args[1], depth - 1);
    }

    Value widened(Value value, int depth) {
        if (!is_exact(value, depth)) return cast(get(value), Elem::u64);
        return apply(value->op, {widened(value->args[0], depth - 1), widened(value->args[1], depth - 1)});
    }

    Value rewrite(const Inst& old) override {
        if (old.op != Op::address || old.args[0]->op != Op::buffer) return copy(old);
        Values args = args_of(old);
        if (old.args[1]->type == Elem::u32 && follows_loop(old.args[1], max_depth))
            args[1] = widened(old.args[1], max_depth);
        return copy_as(old, old.type, args);
    }
};

}  // namespace

Function widen_indices(const Function& function) { return IndexWidener(function).run(function); }

}  // namespace cubex::detail::gen
