#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class PlaneWidener : public Rewriter {
    Value rewrite(const Inst& old) override {
        if (old.op == Op::plane_match)
            return apply(old.op, {cast(get(old.args[0]), unsigned_of(old.args[0]->type.bits()))});
        const bool reduces = is_among(old.op, OpGroup::reduction, OpGroup::scan) && is_int(old.type.elem);
        if (!reduces && !is_shuffle(old.op)) return copy(old);
        Values args = args_of(old);
        const Type type = old.type;
        const auto through = [&](Value operand, Elem elem) {
            args[0] = cast(operand, elem);
            return cast(emit(old.op, args[0]->type, args), operand->type.elem);
        };
        if (reduces) {
            const bool ordered = (old.op == Op::plane_min || old.op == Op::plane_max) && is_signed(type.elem);
            return through(args[0],
                           type.bits() == 64 ? (ordered ? Elem::i64 : Elem::u64) : (ordered ? Elem::i32 : Elem::u32));
        }
        if (type.elem == Elem::boolean) return through(args[0], Elem::u32);
        const int bytes = static_cast<int>(type.bytes());
        return bit_cast(
            through(bit_cast(args[0], bytes < 4 ? unsigned_of(8 * bytes) : Type{Elem::u32, bytes / 4}), Elem::u32),
            type);
    }
};

}  // namespace

Function widen_plane_operands(const Function& function) { return PlaneWidener().run(function); }

}  // namespace cubex::detail::gen
