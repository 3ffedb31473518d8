// SwiftShader rounds twice to make a float of a u32, and its exponentials lose a NaN, as Vulkan allows.
#include "ir/builder.hpp"
#include "ir/numbers.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

class FloatMender : public Rewriter {
    Value rewrite(const Inst& old) override {
        if (is_among(old.op, Op::fast_exp, Op::fast_exp2)) {
            const Value x = get(old.args[0]);
            const Value result = copy(old);
            return apply(Op::select, {apply(Op::is_nan, {x}), x, result});
        }
        if (old.op != Op::cast || old.type != Elem::f32 || old.args[0]->type != Elem::u32) return copy(old);
        const Value x = get(old.args[0]);
        const Override exactly(precise, true);
        const Value high = cast(apply(Op::native_shr, {x, like(x, 16)}), Elem::f32);
        const Value low = cast(apply(Op::bit_and, {x, like(x, 0xFFFF)}), Elem::f32);
        return apply(Op::add, {apply(Op::mul, {high, like(high, encode_float(0x1p16, Elem::f32))}), low});
    }
};

}  // namespace

Function mend_floats(const Function& function) { return FloatMender().run(function); }

}  // namespace cubex::detail::gen::vulkan
