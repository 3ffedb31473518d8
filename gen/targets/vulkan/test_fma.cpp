// Vulkan lets a driver round the product within an Fma, and lavapipe does. It must then do so in every one.
#include "ir/builder.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

class FmaTester : public Rewriter {
    // The square of 1 + e is 1 + 2e + e², of which a rounded product loses the last term.
    Value is_fused(Elem elem) {
        const Elem word = unsigned_of(bits_of(elem));
        const u64 one = elem == Elem::f32 ? std::bit_cast<u32>(1.0F) : std::bit_cast<u64>(1.0);
        const Value zero = cast(argument(Elem::u32, {Source::zero, 4}), word);
        const Value x = bit_cast(apply(Op::add, {zero, like(zero, one + 1)}), elem);
        const Value rest = apply(Op::fma, {x, x, apply(Op::neg, {like(x, one + 2)})});
        return apply(Op::ne, {rest, like(x, 0)});
    }

    Value rewrite(const Inst& old) override {
        if (old.op != Op::fma || !old.precise) return copy(old);
        const Value result = emit(Op::var, old.type);
        Inst* branch = if_(is_fused(old.type.elem), [&] { store(result, apply(Op::fma, args_of(old))); });
        inside(branch->regions[1], [&] { store(result, apply(Op::exact_fma, args_of(old))); });
        return load(result);
    }
};

}  // namespace

Function test_fma(const Function& function) { return FmaTester().run(function); }

}  // namespace cubex::detail::gen::vulkan
