// A lowered kernel as CUDA C++ that includes no header.
#pragma once
#include "emit/arguments.hpp"
#include "ir/kernel.hpp"
#include "ir/target.hpp"

namespace cubex::detail::gen {

std::string emit_cuda(const Kernel& kernel, const Function& function, const ArgumentBlock& block, const Target& target);

}  // namespace cubex::detail::gen
