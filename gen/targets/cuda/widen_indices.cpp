// A compiler must allow for a 32-bit index to wrap around, so it works out each address afresh, in its own register.
// Given the same sum in 64 bits, it steps one pointer and reaches the rest by constant offsets. Shared memory has
// addresses of 32 bits, so there the constant is taken out of the index instead.
#include "passes/analyse/ranges.hpp"
#include "targets/cuda/passes.hpp"

namespace cubex::detail::gen::cuda {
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

    // Adds the constant part of `factor * value` to `passed`, and gives the rest of `value`.
    Value without_constant(Value value, u64 factor, u64& passed, int depth) {
        if (value->is_constant()) {
            passed += factor * value->number;
            return like(value, 0);
        }
        if (!is_exact(value, depth) || (value->op == Op::mul && !value->args[1]->is_constant())) return get(value);
        const u64 before = passed;
        const bool scales = value->op == Op::mul;
        const Value a =
            without_constant(value->args[0], scales ? factor * value->args[1]->number : factor, passed, depth - 1);
        const Value b = scales ? get(value->args[1]) : without_constant(value->args[1], factor, passed, depth - 1);
        return passed == before ? get(value) : apply(value->op, {a, b});
    }

    Value in_shared(const Inst& old) {
        const Step step = Step::of(old);
        Values args = args_of(old);
        u64 passed = step.offset;
        args[1] = without_constant(old.args[1], step.stride, passed, max_depth);
        if (passed > mask_of(Elem::u32)) return copy(old);
        return emit(Op::address, old.type, args, Step{step.stride, static_cast<u32>(passed)}.pack(), old.text);
    }

    Value rewrite(const Inst& old) override {
        if (old.op == Op::address && old.args[0]->op == Op::shared && old.args[1]->type == Elem::u32)
            return in_shared(old);
        if (old.op != Op::address || old.args[0]->op != Op::buffer) return copy(old);
        Values args = args_of(old);
        if (old.args[1]->type == Elem::u32 && follows_loop(old.args[1], max_depth))
            args[1] = widened(old.args[1], max_depth);
        return copy_as(old, old.type, args);
    }
};

}  // namespace

Function widen_indices(const Function& function) { return IndexWidener(function).run(function); }

}  // namespace cubex::detail::gen::cuda
