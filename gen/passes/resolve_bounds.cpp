#include "ir/builder.hpp"
#include "ir/text.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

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
            const char* text = intern(concat("index {} is out of bounds for ", check.text, ", whose length is {}"));
            emit(Op::fail, {}, values, 0, text);
        });
    }

    const bool reports;
    const bool is_unchecked;
};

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

class SimulationPreparer : public BoundsRewriter {
public:
    using BoundsRewriter::BoundsRewriter;

private:
    Values log() {
        return {emit(Op::buffer, Elem::u32, {}, Slot{Source::log_address, 8}.pack()),
                argument(Elem::u32, {Source::log_slot, 4})};
    }

    Value rewrite(const Inst& old) override {
        if (old.op == Op::print_ || old.op == Op::fail) {
            Values values = log();
            for (const Value value : args_of(old)) values.push_back(value);
            emit(old.op, {}, values, 0, old.text);
            return nullptr;
        }
        if (old.op != Op::in_bounds) return copy(old);
        Inst* within = remake(old, old.type, args_of(old));
        if (is_unchecked) within->number = access_unchecked;
        if (!reports) return within;
        within->number = 0;
        report_unless(within, old, log());
        return within;
    }
};

}  // namespace

Function resolve_bounds(const Function& function, u64 export_flags) {
    return BoundsResolver(export_flags).run(function);
}

Function prepare_simulation(const Function& function, u64 export_flags) {
    verify(function);
    return SimulationPreparer(export_flags).run(function);
}

}  // namespace cubex::detail::gen
