// When a loop over units may promise the compiler that it need not look for dependences.
#pragma once
#include "ir/kernel.hpp"

namespace cubex::detail::gen::cpu {

// Units that do not race are independent of each other. But a compiler that is told so also reorders the accesses of
// one unit wherever it cannot compare their addresses, and gives all units one copy of an array that the loop declares.
bool is_independent(const std::vector<const Inst*>& body, const Kernel& kernel);

}  // namespace cubex::detail::gen::cpu
