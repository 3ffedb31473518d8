// A kernel's host program as the statements of a C++ function of `Plan& plan`.
#pragma once
#include "ir/kernel.hpp"

namespace cubex::detail::gen {

// `steps` names the Launcher of each of the kernel's launches.
std::string emit_plan(const Kernel& kernel, const Function& function, const std::vector<std::string>& steps);

}  // namespace cubex::detail::gen
