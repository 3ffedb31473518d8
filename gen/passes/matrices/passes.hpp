// The passes that leave no tile, and of fragments and Hopper's own only what a target has. All but the simulator's need
// flat control flow and placed shared arrays. They may add to `shared_bytes`, and may leave unrolls.
#pragma once
#include "ir/kernel.hpp"
#include "ir/target.hpp"

namespace cubex::detail::gen {

// Makes a kernel that has just been read a variant for calls whose tensors suit the tiles that it loads and stores.
void require_mappable_tensors(Kernel& kernel);

inline bool has_matrices(const Function& function) {
    return contains(function.body, [](const Inst& inst) { return inst.op >= Op::tile && inst.op <= Op::wait_stores; });
}

// Throws Unsupported for an operation or a type of fragment that the target lacks.
void require_matrix_units(const Function& function, const Target& target);

// Puts a fence between a unit's own stores to shared memory and whatever may hand them to an asynchronous reader.
Function fence_async_readers(const Function& function);

// Makes each copy_async an instruction of CUDA's if it can be, and otherwise a store, as late as that may come.
Function lower_copies(const Function& function, const Kernel& kernel, const Target& target);

// To PTX, with fragments as local arrays.
Function lower_cuda_matrices(const Function& function, const Kernel& kernel, const Target& target);

// To cooperative matrices. Each fragment that is left is one, and its loads and stores take a place in shared memory.
// Their number is the stride in such places, times two, plus one if it is transposed.
Function lower_vulkan_matrices(const Function& function, const Kernel& kernel, const Target& target, u32& shared_bytes);

// To local arrays and loops.
Function lower_cpu_matrices(const Function& function, const Kernel& kernel, u32& shared_bytes);

// Takes a kernel as it was read. Leaves multiply_add on local arrays, barriers and waits, and has the rest done by
// loops, within `asynchronously` where it is.
Function lower_simulated_matrices(const Function& function, const Kernel& kernel);

}  // namespace cubex::detail::gen
