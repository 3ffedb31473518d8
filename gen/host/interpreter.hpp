// Runs a function that lower_formula gave.
#pragma once
#include <cubex/ir/formula.hpp>
#include <span>

#include "ir/function.hpp"

namespace cubex::detail::gen {

void interpret(const Function& function, std::span<const Formula::Given> arguments);

}  // namespace cubex::detail::gen
