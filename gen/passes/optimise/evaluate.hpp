// Operations on constants.
#pragma once
#include <optional>

#include "ir/function.hpp"

namespace cubex::detail::gen {

// The bits of `op` on these scalar constants, where they are the same on every device and simple to work out.
std::optional<u64> evaluate(Op op, Elem result, const Values& args);

}  // namespace cubex::detail::gen
