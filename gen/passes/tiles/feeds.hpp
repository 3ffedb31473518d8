// The loads that a producer warpgroup can make for the others.
#pragma once
#include "passes/analyse/dependence.hpp"
#include "passes/tiles/form.hpp"

namespace cubex::detail::gen::tiling {

// Of what one instruction of a tensor map moves.
inline constexpr u32 max_box_side = 256;

// Loads that stand together, and so share a ring.
struct Feed {
    Values loads;
    Value last_user;  // in their block
    bool is_in_loop;

    [[nodiscard]] bool gathers() const {
        return std::ranges::any_of(loads, [](Value load) { return TileAccess::of(*load).gathers(); });
    }
};

// What only the units that compute can know.
Dependence on_consumers(const Function& function, const Kernel& kernel);

// Gathers are among them only if one is in a loop, since they take registers from the consumers.
std::vector<Feed> find_feeds(const Function& function, const Form& form);

}  // namespace cubex::detail::gen::tiling
