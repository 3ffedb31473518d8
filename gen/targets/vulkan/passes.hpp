// Vulkan's own passes. Most avoid a driver's fault, which the pass's file names.
#pragma once
#include "passes/passes.hpp"

namespace cubex::detail::gen::vulkan {

// Needs lowered copies. Each fragment that is left is a cooperative matrix of that `side`, and its loads and stores
// take a place in shared memory. Their number is the stride in such places, times two, plus one if it is transposed.
Function lower_fragments(const Function& function, const Kernel& kernel, u32 side, u32& shared_bytes);

// Needs scalars. Has each precise fma ask whether the device's own is rounded once, and else take exact_fma.
Function test_fma(const Function& function);

// Needs scalars. Keeps NaN from the atomic min and max of floats that `features` has, and leaves rounding to f16 to the
// device in a function that needs f16 arithmetic anyway.
Function use_native_floats(const Function& function, u32 features);

// Needs widened integers. Moves the large tables into `constants`, which is the buffer at Source::constants.
Function move_tables(const Function& function, std::string& constants);

// Needs widened integers. Moves the long local arrays into the buffer at Source::locals, of which a unit has
// `unit_bytes`.
Function move_locals(const Function& function, u32& unit_bytes);
bool has_long_locals(const Function& function);

// Adds an opaque zero to one side of each comparison that a driver could confuse with one of the other signedness.
Function part_comparisons(const Function& function);

// Needs scalars. Passes through an opaque zero each conversion that a driver could wrongly merge with the next.
Function hide_conversions(const Function& function);

// Needs lowered accesses. Moves into a buffer's address the constant term of each index that never wraps.
Function fold_offsets(const Function& function);

// Needs lowered atomics, and no clusters. Marks orders_only_shared each barrier that does not stand between two
// accesses to buffers that may change.
Function narrow_barriers(const Function& function, const Kernel& kernel);

}  // namespace cubex::detail::gen::vulkan
