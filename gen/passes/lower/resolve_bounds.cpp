#include "passes/lower/bounds.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class BoundsResolver : public BoundsRewriter {
public:
    using BoundsRewriter::BoundsRewriter;

private:
    Value rewrite(const Inst& old) override {
        if (old.op != Op::in_bounds) return copy(old);
        if (!reports && (old.number == access_unchecked || is_unchecked)) return truth(true);

        const Value index = get(old.args[0]);
        const Value length = get(old.args[1]);
        const Elem common = unsigned_of(std::max(index->type.bits(), length->type.bits()));
        const bool has_sign = is_signed(index->type.elem);
        Value within = apply(Op::lt, {cast(index, common), cast(length, common)});
        // As an unsigned number a negative index is huge, but so may a buffer be.
        if (has_sign && common == Elem::u32 && !(length->is_constant() && length->number < 1U << 30)) {
            within = both(apply(Op::le, {like(index, 0), index}), within);
        }
        if (reports) report_unless(within, old, {});
        return within;
    }
};

}  // namespace

Function resolve_bounds(const Function& function, u64 export_flags) {
    return BoundsResolver(export_flags).run(function);
}

}  // namespace cubex::detail::gen
