// A driver must allow for a 32-bit index to wrap around, so it works out each address afresh, in two registers of its
// own. Where the index cannot wrap, a constant that is added to it is added to the address instead.
#include "ir/builder.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

class OffsetFolder : public Rewriter {
    Value rewrite(const Inst& old) override {
        if (old.op != Op::address || old.args[0]->op != Op::buffer) return copy(old);
        const Value index = old.args[1];
        if (index->type != Elem::u32 || index->op != Op::add || index->number != never_wraps ||
            !index->args[1]->is_constant())
            return copy(old);
        const Step step = Step::of(old);
        const u64 offset = step.offset + index->args[1]->number * step.stride;
        if (offset > mask_of(Elem::u32)) return copy(old);
        Values args = args_of(old);
        args[1] = get(index->args[0]);
        return emit(Op::address, old.type, args, Step{step.stride, static_cast<u32>(offset)}.pack(), old.text);
    }
};

}  // namespace

Function fold_offsets(const Function& function) { return OffsetFolder().run(function); }

}  // namespace cubex::detail::gen::vulkan
