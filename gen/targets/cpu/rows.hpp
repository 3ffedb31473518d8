#pragma once
#include <optional>

#include "ir/kernel.hpp"

namespace cubex::detail::gen::cpu {

// A processor prefetches along a row, and not down a block. This gives the kernel with cubes of one row, if it has
// cubes of several and cannot tell the difference.
std::optional<Kernel> in_rows(const Kernel& kernel);

}  // namespace cubex::detail::gen::cpu
