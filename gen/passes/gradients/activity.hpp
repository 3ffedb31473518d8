// Which instructions lie between what varies and the results.
#pragma once
#include "ir/kernel.hpp"

namespace cubex::detail::gen::gradients {

// Of a tile_map, the operation on each element.
Op operation_of(const Inst& inst);

class Activity {
public:
    // Of the body of the kernel's Derivation with that number, once it is prepared. Throws UserError for an effect, and
    // for what is active and has no derivative.
    Activity(const Kernel& kernel, u64 derivation, const Function& body);

    // A variable or an array is active if it ever holds what is. So is a store to one, and a region that has any such.
    [[nodiscard]] bool operator()(Value value) const { return !value->is_constant() && active_[value->id]; }

private:
    bool mark_regions(const Block& block);

    std::vector<bool> active_;
};

}  // namespace cubex::detail::gen::gradients
