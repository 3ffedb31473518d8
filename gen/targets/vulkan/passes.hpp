// Vulkan's own passes. Most avoid a driver's fault, which the pass's file names.
#pragma once
#include <cubex/ir/features.hpp>

#include "passes/passes.hpp"

namespace cubex::detail::gen::vulkan {

// Needs lowered copies. Each fragment that is left is of 16 x 16, or for the depth of i8 of 32, and its loads and
// stores take a place in shared memory. Their number is the stride in such places, times two, plus one if it is
// transposed. Unless they are `square`, each will be several of the device's matrices.
Function lower_fragments(const Function& function, const Kernel& kernel, bool square, u32& shared_bytes);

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

// Gives each division of 64 bits a branch of its own, beside one for operands of 32.
Function part_divisions(const Function& function);

// Needs scalars. Passes through an opaque zero each conversion that a driver could wrongly merge with the next.
Function hide_conversions(const Function& function);

// Needs lowered accesses. Moves into a buffer's address the constant term of each index that never wraps.
Function fold_offsets(const Function& function);

// Needs lowered atomics, and no clusters. Marks orders_only_shared each barrier that does not stand between two
// accesses to buffers that may change.
Function narrow_barriers(const Function& function, const Kernel& kernel);

// Needs positions that are not lowered. The features without which a plane operation might miss some of its units.
u32 reconvergence_for(const Function& function, const Kernel& kernel, const Target& target);

// Needs scalars. Multiplies where a u64 is divided by an extent, whose reciprocal the host works out.
Function use_reciprocals(const Function& function);
bool gains_by_reciprocals(const Function& function);

// The rest take a finished function.

// The most words that a unit holds at once, of those that differ between units.
u32 count_registers(const Function& function, const Kernel& kernel, const Target& target);

// Makes a kernel for planes of 32 one for planes of 8 to 32.
Function narrow_planes(const Function& function, const Kernel& kernel, u32& shared_bytes);
bool can_narrow_planes(const Function& function, const Kernel& kernel, const Target& target);

// Leaves no atomic of 64 bits, where each is an addition of integers whose result is not used.
Function split_atomic_sums(const Function& function);
bool has_only_atomic_sums(const Function& function);

// Leaves only u32 in shared memory. Throws Unsupported for an atomic there that is not on an integer of 32 bits.
Function share_words(const Function& function);

// Leaves no access to a byte or a short in a buffer.
Function access_words(const Function& function, const Kernel& kernel);

// Needs no f64, no atomic of 64 bits and nothing that is_hard_to_split. Each 64-bit integer becomes a word_pair.
Function split_wide_integers(const Function& function);
bool is_hard_to_split(const Inst& inst);

// Avoids what the plainest devices get wrong with floats, at a cost that the others are spared.
Function mend_floats(const Function& function);

}  // namespace cubex::detail::gen::vulkan
