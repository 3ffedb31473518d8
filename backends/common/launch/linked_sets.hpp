// The kernel sets of this program, and what they mean for the choice of a device.
#pragma once
#include "common/backend.hpp"
#include "common/objection.hpp"

namespace cubex::detail {

// The last to be linked, which leads to the others. Null if there is none.
const LinkedSet* latest_set();

// False if no set runs on the device, or if one that was meant for its back end and for others misses it. A set that is
// for one back end alone is the caller's to keep to its devices. A program with no set runs anywhere.
bool program_runs_on(const Adapter& device);

// False if the program has code for the device's back end, and all of it needs a later driver.
bool program_suits_driver(const Adapter& device, Objection& object);

}  // namespace cubex::detail
