// The best set of instructions that both the processor and the operating system support.
#pragma once
#include <cubex/ir/contract.hpp>

namespace cubex::detail::cpu {

CpuLevel best_level();

}  // namespace cubex::detail::cpu
