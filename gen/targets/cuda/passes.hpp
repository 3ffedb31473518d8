// CUDA's own passes.
#pragma once
#include "passes/passes.hpp"

namespace cubex::detail::gen::cuda {

// Puts a fence between a unit's own stores to shared memory and whatever may hand them to an asynchronous reader.
Function fence_async_readers(const Function& function);

// As lower_copies, but each copy that can be a cp.async is one.
Function lower_async_copies(const Function& function, const Kernel& kernel);

// Needs lowered copies. Leaves PTX, with fragments as local arrays. `is_from_hopper` is for sm_90 and later.
Function lower_fragments(const Function& function, const Kernel& kernel, bool is_from_hopper);

// Of floats. It needs split lines.
bool is_division_by_constant(const Inst& inst);
Function divide_by_constants(const Function& function);

// Of the f32 quotients that `scales_slope` marks. It needs split lines, and leaves the reciprocals for share_values.
bool may_take_reciprocal(const Inst& inst);
Function share_reciprocals(const Function& function);

// Needs split lines. Keeps each sum of a derivative that a loop only reads out of that loop.
Function pin_sums(const Function& function);

// Needs lowered accesses. Computes in 64 bits each index of a buffer that moves with a loop and cannot wrap around,
// and makes an offset of the constant in one of a shared array.
Function widen_indices(const Function& function);

// Waits for the last kernel's end before anything that may touch a buffer.
Function wait_for_last_kernel(const Function& function);

}  // namespace cubex::detail::gen::cuda
