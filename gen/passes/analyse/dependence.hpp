// Which values, and which flow of control, follow from some instructions.
#pragma once
#include <functional>

#include "ir/function.hpp"

namespace cubex::detail::gen {

// Needs a function with no calls and no terminate_.
class Dependence {
public:
    Dependence(const Function& function, const std::function<bool(const Inst&)>& is_source);

    // For a branch or a loop, whether the way through it does.
    [[nodiscard]] bool of(Value value) const { return values_[value->id]; }
    [[nodiscard]] bool of_flow_at(const Inst& inst) const { return flows_[inst.id]; }

private:
    void visit(const Block& block, const Inst* loop, bool flow);
    void raise(Value value, bool depends);

    std::vector<bool> values_;
    std::vector<bool> flows_;
    bool changed_ = true;
};

}  // namespace cubex::detail::gen
