#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class Forwarder : public Rewriter {
public:
    explicit Forwarder(const Function& old) : held_(old.pool.size()) {}

private:
    void forget_stored(const Block& old) {
        walk(old, [&](const Inst& inst) {
            if (inst.op == Op::store) held_[inst.args[0]->id] = nullptr;
        });
    }

    Value rewrite(const Inst& old) override {
        if (old.op == Op::load && old.args[0]->op == Op::var) {
            const Value held = held_[old.args[0]->id];
            if (held == nullptr) return copy(old);
            return is_narrow_float(old.type.elem) ? apply(Op::rounded, {held}) : held;
        }
        // A variable of a tile is where its products accumulate.
        if (old.op == Op::store && old.args[0]->op == Op::var && !old.args[0]->type.is_tile())
            held_[old.args[0]->id] = get(old.args[1]);
        if (is_loop(old.op)) forget_stored(old.regions[0]);
        return copy(old);
    }

    // Whether or not the region ran, nothing is known afterwards of what it stores.
    void rewrite_block(const Block& old) override {
        Rewriter::rewrite_block(old);
        forget_stored(old);
    }

    Values held_;  // by each variable
};

}  // namespace

Function forward_stores(const Function& function) { return Forwarder(function).run(function); }

}  // namespace cubex::detail::gen
