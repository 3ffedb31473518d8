#include <tuple>

#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class Sharer : public Rewriter {
public:
    // With no kernel, it shares no load.
    explicit Sharer(const Kernel* kernel) : kernel_(kernel) {}

private:
    using Key = std::tuple<Op, Type, u64, const char*, bool, Values>;
    using Known = std::map<Key, Value>;

    [[nodiscard]] bool reads_input(const Inst& inst) const {
        if (kernel_ == nullptr || inst.op != Op::load) return false;
        const Value root = root_of(inst.args[0]);
        return root->op == Op::buffer && kernel_->is_input(*root);
    }

    Value rewrite(const Inst& old) override {
        if (info(old.op).effect != Effect::pure && old.op != Op::table && !reads_input(old)) return copy(old);
        const auto [at, added] =
            known_.try_emplace({old.op, old.type, old.number, old.text, old.precise, args_of(old)});
        if (added) {
            at->second = copy(old);
            scope_.push_back(at);
        }
        return at->second;
    }

    void rewrite_block(const Block& old) override {
        const std::size_t outer = scope_.size();
        Rewriter::rewrite_block(old);
        for (; scope_.size() > outer; scope_.pop_back()) known_.erase(scope_.back());
    }

    const Kernel* kernel_;
    Known known_;
    std::vector<Known::iterator> scope_;
};

}  // namespace

Function share_values(const Function& function) { return Sharer(nullptr).run(function); }

Function share_loads(const Function& function, const Kernel& kernel) { return Sharer(&kernel).run(function); }

}  // namespace cubex::detail::gen
