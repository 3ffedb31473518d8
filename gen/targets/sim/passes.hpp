// The only passes before the simulator, so that no other can affect what it finds.
#pragma once
#include "ir/kernel.hpp"

namespace cubex::detail::gen::sim {

// Takes a kernel as it was read. Leaves multiply_add on local arrays, barriers and waits, and has the rest done by
// loops, within `asynchronously` where it is.
Function lower_simulated_matrices(const Function& function, const Kernel& kernel);

// Stands in for resolve_bounds. It keeps each in_bounds, and gives each message the log and its slot as first operands.
Function prepare_simulation(const Function& function, u64 export_flags);

}  // namespace cubex::detail::gen::sim
