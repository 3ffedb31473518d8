// Where nothing reads a 64-bit sum until the kernel ends, it does no harm that its halves change apart.
#include "ir/builder.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

bool is_wide_atomic(const Inst& inst) { return is_atomic(inst.op) && inst.args[0]->type.bits() == 64; }

class SumSplitter : public Rewriter {
    Value add_to(const Inst& place, u32 half, Value term) {
        const Step step = Step::of(place);
        const Value word =
            address(Elem::u32, get(place.args[0]), get(place.args[1]), {step.stride, step.offset + 4 * half});
        return emit(Op::atomic_add, Elem::u32, {word, term});
    }

    Value rewrite(const Inst& old) override {
        if (!is_wide_atomic(old)) return copy(old);
        const Value term = cast(get(old.args[1]), Elem::u64);
        const Value low = cast(term, Elem::u32);
        const Value carries = apply(Op::lt, {apply(Op::add, {add_to(*old.args[0], 0, low), low}), low});
        const Value high =
            apply(Op::add, {cast(apply(Op::native_shr, {term, like(term, 32)}), Elem::u32), cast(carries, Elem::u32)});
        if_(apply(Op::ne, {high, like(high, 0)}), [&] { add_to(*old.args[0], 1, high); });
        return nullptr;
    }
};

}  // namespace

bool has_only_atomic_sums(const Function& function) {
    const std::vector<u32> uses = count_uses(function);
    return !contains(function.body, [&](const Inst& inst) {
        return is_wide_atomic(inst) && (inst.op != Op::atomic_add || !is_int(inst.type.elem) || uses[inst.id] != 0);
    });
}

Function split_atomic_sums(const Function& function) { return SumSplitter().run(function); }

}  // namespace cubex::detail::gen::vulkan
