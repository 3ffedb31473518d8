// The operations that are spelled in PTX.
#pragma once
#include "ir/function.hpp"

namespace cubex::detail::gen::cuda {

// With %0 for the result and the operands after it. Empty for an operation that C++ spells.
std::string instruction_for(const Inst& inst, int architecture);

// A load or a store in a buffer that has a cache hint. Its lanes are %0 and on, and the address follows them.
// `is_constant` says that the buffer cannot change.
std::string hinted_access(const Inst& access, bool is_constant, int architecture);

}  // namespace cubex::detail::gen::cuda
