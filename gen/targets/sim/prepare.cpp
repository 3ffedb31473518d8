#include "passes/lower/bounds.hpp"
#include "targets/sim/passes.hpp"

namespace cubex::detail::gen::sim {

namespace {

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
        if (old.op == Op::pointer) return argument(Elem::u64, Slot::of(*old.args[0]));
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

Function prepare_simulation(const Function& function, u64 export_flags) {
    verify(function);
    return SimulationPreparer(export_flags).run(function);
}

}  // namespace cubex::detail::gen::sim
