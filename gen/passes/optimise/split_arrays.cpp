#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class ArraySplitter : public Rewriter {
public:
    ArraySplitter(const Function& old, bool clears) : clears_(clears), kept_(old.pool.size()) {
        walk(old.body, [&](const Inst& inst) {
            for (const Value arg : inst.args) kept_[arg->id] = kept_[arg->id] || inst.op == Op::multiply_arrays;
            if (inst.op != Op::address || inst.args[0]->op != Op::local) return;
            if (!inst.args[1]->is_constant()) kept_[inst.args[0]->id] = true;
            variables_[inst.args[0]->id][inst.args[1]->number] = nullptr;
        });
    }

private:
    Value rewrite(const Inst& old) override {
        const Value root = root_of(&old);
        if (root->op != Op::local || kept_[root->id]) return copy(old);
        if (old.op == Op::address) return variables_[root->id][old.args[1]->number];
        for (auto& [index, place] : variables_[old.id])
            place = clears_ ? variable(constant(old.type, 0)) : emit(Op::var, old.type);
        return nullptr;
    }

    bool clears_;
    std::vector<bool> kept_;
    std::map<u32, std::map<u64, Value>> variables_;  // by array and index
};

}  // namespace

Function split_arrays(const Function& function, bool clears) { return ArraySplitter(function, clears).run(function); }

}  // namespace cubex::detail::gen
