// For measuring the simulator.
#pragma once
#include <cubex/ir/elements.hpp>

namespace cubex::detail::sim {

// The operations of single units in all the launches that this process has finished on the device.
u64 operations_so_far();

}  // namespace cubex::detail::sim
