#pragma once
#include "common/types.hpp"

namespace cubex_ops {

inline constexpr Among<i8, u8, e4m3, e5m2> code_types;

}  // namespace cubex_ops
