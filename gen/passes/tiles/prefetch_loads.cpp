
#include "ir/text.hpp"
#include "passes/tiles/pass.hpp"
#include "passes/tiles/passes.hpp"

namespace cubex::detail::gen::tiling {
namespace {

// Of a unit's registers, for the tiles that are on their way.
constexpr u32 max_prefetched_bytes = 256;

class Prefetcher : public Rewriter {
public:
    Prefetcher(const Function& old, Form& form) : form_(form), loads_(operand_loads(old, form.kernel)) {}

private:
    // The loads that come between one product and the next.
    struct Batch {
        Values loads;
        Value product = nullptr;
    };

    [[nodiscard]] std::vector<Batch> batches_of(const Inst& loop, const Lookahead& ahead) const {
        std::vector<Batch> batches;
        Batch next;
        u32 bytes = 0;
        for (const Inst* inst : loop.regions[0]) {
            if (loads_.contains(inst) && ahead.reaches(inst)) {
                // A lone scalar takes a register, and its address about another.
                bytes +=
                    inst->type.elements() * (moves_in_lines(*inst) ? Type(inst->type.elem).bytes() : 8) / form_.units;
                if (bytes <= max_prefetched_bytes) next.loads.push_back(inst);
            } else if (inst->op == Op::tile_accumulate && !next.loads.empty()) {
                batches.push_back({std::exchange(next.loads, {}), inst});
                bytes = 0;
            }
        }
        return batches;
    }

    void rewrite_loop(const Inst& old, const Lookahead& ahead, const std::vector<Batch>& batches) {
        std::map<Value, Value> held;
        const auto declare = [&](const Batch& batch) {
            for (const Value one : batch.loads)
                label(held[one] = emit(Op::var, one->type), one->label != nullptr ? one->label : one->args[0]->text);
        };
        const auto fetch = [&](const Batch& batch, Value turn) {
            for (const Value one : batch.loads)
                store(held[one], ahead.emit(*this, one, turn, [&](Value outer) { return get(outer); }));
        };
        declare(batches[0]);
        fetch(batches[0], constant(old.type, 0));
        const Value count = get(old.args[0]);
        Inst* loop = remake(old, old.type, {count});
        inside(loop->regions[0], [&] {
            auto batch = batches.begin();
            for (const Inst* inst : old.regions[0]) {
                if (batch != batches.end() && inst == batch->product) {
                    // The last turn loads its own tiles again, so that there is no branch.
                    const bool wraps = ++batch == batches.end();
                    const Value one = like(loop, 1);
                    if (!wraps) declare(*batch);
                    fetch(wraps ? batches[0] : *batch,
                          wraps ? apply(Op::min, {apply(Op::add, {loop, one}), apply(Op::sub, {count, one})}) : loop);
                }
                held.contains(inst) ? set(*inst, load(held[inst])) : rewrite_one(*inst);
            }
        });
        form_.report.emplace_back("pipeline: the operands of the next product wait in registers");
    }

    Value rewrite(const Inst& old) override {
        if (old.op != Op::for_ || jumps_out(old.regions[0])) return copy(old);
        const Lookahead ahead(old, form_.kernel);
        const std::vector<Batch> batches = batches_of(old, ahead);
        if (batches.empty()) return copy(old);
        if_(apply(Op::ne, {get(old.args[0]), constant(old.type, 0)}), [&] { rewrite_loop(old, ahead, batches); });
        return nullptr;
    }

    Form& form_;
    std::set<Value> loads_;
};

}  // namespace

Function prefetch_loads(const Function& function, Form& form) { return Prefetcher(function, form).run(function); }

}  // namespace cubex::detail::gen::tiling
