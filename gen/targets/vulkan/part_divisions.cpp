// NVIDIA's Vulkan driver 580 can give two neighbouring divisions of 64 bits the quotient of the second. No GPU divides
// such integers anyway, so a branch around each also lets small ones be quick.
#include "ir/builder.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

class DivisionParter : public Rewriter {
    Value rewrite(const Inst& old) override {
        if (!is_among(old.op, Op::native_div, Op::native_rem) || !is_int(old.type.elem) || old.type.bits() != 64 ||
            old.args[1]->is_constant())
            return copy(old);
        const Values args = args_of(old);
        const Value greater = apply(Op::max, {bit_cast(args[0], Elem::u64), bit_cast(args[1], Elem::u64)});
        const Value result = emit(Op::var, old.type);
        Inst* branch = if_(apply(Op::le, {greater, like(greater, mask_of(Elem::u32))}), [&] {
            store(result, cast(apply(old.op, {cast(args[0], Elem::u32), cast(args[1], Elem::u32)}), old.type.elem));
        });
        inside(branch->regions[1], [&] { store(result, copy(old)); });
        return load(result);
    }
};

}  // namespace

Function part_divisions(const Function& function) { return DivisionParter().run(function); }

}  // namespace cubex::detail::gen::vulkan
