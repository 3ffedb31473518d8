// A few kernels, run on a device and on a reference.
#pragma once
#include <cubex/runtime.hpp>

namespace cubex::info {

// Prints a line for each, and gives how many failed. One that needs what the device lacks is skipped, with the reason.
int self_test(const Device& device, const Device& reference);

}  // namespace cubex::info
