// Where the reverse sweep passes each adjoint back. That of a value which only one branch uses stays in the branch, so
// it needs no variable, and no test of whether the branch was taken.
#pragma once
#include <map>

#include "passes/gradients/activity.hpp"

namespace cubex::detail::gen::gradients {

class AdjointPlaces {
public:
    AdjointPlaces(const Function& body, const Activity& is_active);

    // The active instructions that are reversed with this block, from the last to the first.
    [[nodiscard]] const Block& sweep_of(const Block& block) const { return blocks_.at(&block).sweep; }
    [[nodiscard]] const Block* place_of(Value value) const { return values_[value->id].place; }
    // Whether some of its adjoint comes from a region within that place.
    [[nodiscard]] bool is_used_within(Value value) const { return values_[value->id].is_used_within; }

private:
    struct OfBlock {
        const Block* parent = nullptr;
        u32 depth = 0;
        bool is_loop = false;
        Block sweep{};
    };
    struct OfValue {
        const Block* place = nullptr;  // until the value itself is visited, the innermost that has all its users
        bool is_used_within = false;
    };

    void visit(const Block& block, const Activity& is_active);
    void note_use(Value value, const Block* user);

    std::map<const Block*, OfBlock> blocks_;
    std::vector<OfValue> values_;  // by id
};

}  // namespace cubex::detail::gen::gradients
