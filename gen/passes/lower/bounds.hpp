// What the passes that decide about bounds checks share.
#pragma once
#include "ir/builder.hpp"
#include "ir/spell.hpp"
#include "ir/text.hpp"

namespace cubex::detail::gen {

class BoundsRewriter : public Rewriter {
public:
    explicit BoundsRewriter(u64 export_flags)
        : reports((export_flags & export_report_bounds) != 0), is_unchecked((export_flags & export_unchecked) != 0) {}

protected:
    void report_unless(Value within, const Inst& check, Values values) {
        if_(apply(Op::logical_not, {within}), [&] {
            const Value index = get(check.args[0]);
            values.push_back(cast(index, is_signed(index->type.elem) ? Elem::i64 : Elem::u64));
            values.push_back(get(check.args[1]));
            const char* text = intern(
                concat("index {} is out of bounds for ",
                       check.text,
                       ", whose length is {}",
                       check.source != nullptr ? ", in\n    " + escape_braces(spell_statement(*check.source)) : ""));
            emit(Op::fail, {}, values, 0, text);
        });
    }

    const bool reports;
    const bool is_unchecked;
};

}  // namespace cubex::detail::gen
