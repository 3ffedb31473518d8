#include "ir/builder.hpp"
#include "ir/text.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class BoundsResolver : public Rewriter {
public:
    explicit BoundsResolver(u64 flags) : flags_(flags) {}

private:
    Value rewrite(const Inst& old) override {
        if (old.op != Op::in_bounds) return copy(old);
        const bool reports = (flags_ & export_report_bounds) != 0;
        if (!reports && (old.number == access_unchecked || (flags_ & export_unchecked) != 0)) return truth(true);

        const Value index = get(old.args[0]);
        const Value length = get(old.args[1]);
        const Elem common = unsigned_of(std::max(index->type.bits(), length->type.bits()));
        const bool has_sign = is_signed(index->type.elem);
        Value within = apply(Op::lt, {cast(index, common), cast(length, common)});
        // As an unsigned number a negative index is huge, but so may a buffer be.
        if (has_sign && common == Elem::u32 && !(length->is_constant() && length->number < 1U << 30)) {
            within = both(apply(Op::le, {like(index, 0), index}), within);
        }
        if (reports) {
            if_(apply(Op::logical_not, {within}), [&] {
                const char* text = intern(concat("index {} is out of bounds for ", old.text, ", whose length is {}"));
                emit(Op::fail, {}, {cast(index, has_sign ? Elem::i64 : Elem::u64), length}, 0, text);
            });
        }
        return within;
    }

    u64 flags_;
};

}  // namespace

Function resolve_bounds(const Function& function, u64 export_flags) {
    return BoundsResolver(export_flags).run(function);
}

}  // namespace cubex::detail::gen
