// Tensor maps and asynchronous products read shared memory by another path than the one that units write by.
#include <set>

#include "ir/builder.hpp"
#include "targets/cuda/passes.hpp"

namespace cubex::detail::gen::cuda {
namespace {

bool reads_asynchronously(Op op) { return op == Op::multiply_add_async || op == Op::store_tile_async; }

bool may_hand_over(Op op) {
    return op == Op::sync_plane || op == Op::sync_cube || op == Op::sync_units || op == Op::arrive_units ||
           op == Op::arrive || reads_asynchronously(op);
}

class Fencer : public Rewriter {
public:
    explicit Fencer(const Function& old) {
        walk(old.body, [&](const Inst& inst) {
            if (inst.op == Op::deliver) delivered_.insert(root_of(inst.args[0]));
            for (const Value arg : inst.args) {
                if (reads_asynchronously(inst.op) && arg->op == Op::shared_tile) read_.insert(root_of(arg));
            }
        });
        copies_ = contains(old.body, [&](const Inst& inst) {
            return inst.op == Op::copy_async && read_.contains(root_of(inst.args[0]));
        });
        survey(old.body, false);
    }

private:
    [[nodiscard]] bool writes(const Inst& inst) const {
        if (inst.op == Op::wait_copies) return copies_;
        if (inst.op == Op::wait_phases) return copies_ && delivered_.contains(root_of(inst.args[0]));
        if (inst.op == Op::store_fragment) return read_.contains(root_of(inst.args[1]));
        return (inst.op == Op::store || is_atomic(inst.op)) && read_.contains(root_of(inst.args[0]));
    }

    // Takes and gives whether a write may be without its fence.
    bool survey(const Block& old, bool unfenced) {
        for (const Inst* inst : old) {
            if (may_hand_over(inst->op) && std::exchange(unfenced, false)) fenced_.insert(inst);
            if (inst->op == Op::if_) {
                const bool first = survey(inst->regions[0], unfenced);
                unfenced = survey(inst->regions[1], unfenced) || first;
            } else if (is_loop(inst->op)) {
                unfenced = survey_loop(inst->regions[0], unfenced);
            }
            unfenced = unfenced || writes(*inst);
        }
        return unfenced;
    }

    // A jump may leave a turn at any point.
    bool survey_loop(const Block& body, bool unfenced) {
        const bool jumps = contains(body, Op::break_) || contains(body, Op::continue_);
        unfenced = unfenced || (jumps && contains(body, [&](const Inst& inst) { return writes(inst); }));
        if (!survey(body, unfenced) || unfenced) return unfenced;
        survey(body, true);
        return true;
    }

    Value rewrite(const Inst& old) override {
        if (fenced_.contains(&old)) emit(Op::assembly, {}, {}, Assembly{}.pack(), "fence.proxy.async.shared::cta;");
        return copy(old);
    }

    std::set<Value> read_;
    std::set<Value> delivered_;  // the barriers that count copies
    std::set<Value> fenced_;
    bool copies_ = false;
};

}  // namespace

Function fence_async_readers(const Function& function) { return Fencer(function).run(function); }

}  // namespace cubex::detail::gen::cuda
