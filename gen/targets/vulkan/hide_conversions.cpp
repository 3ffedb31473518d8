// NVIDIA's Vulkan driver 580 merges a conversion with the next where that changes the result. It drops the rounding of
// an f16 that is widened again, in spite of NoContraction. And if only the low bits of a 64-bit integer made from a
// float are used, it converts to 32 bits, which saturates.
#include "ir/builder.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

class ConversionHider : public Rewriter {
    Value zero() { return argument(Elem::u32, {Source::zero, 4}); }

    Value rewrite(const Inst& old) override {
        const Value result = copy(old);
        if (is_among(old.op, Op::native_pack_f16, Op::pack_fp8_pair)) return apply(Op::bit_xor, {result, zero()});
        // Only a shift to the right may need every bit.
        if (old.op == Op::native_cast && is_int(old.type.elem) && old.type.bits() == 64)
            return emit(Op::native_shr, old.type, {result, cast(zero(), old.type.elem)});
        return result;
    }
};

}  // namespace

Function hide_conversions(const Function& function) { return ConversionHider().run(function); }

}  // namespace cubex::detail::gen::vulkan
