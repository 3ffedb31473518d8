#pragma once
#include "common/types.hpp"

namespace cubex_ops {

inline constexpr auto sampled = floats + Among<u8>{};

}  // namespace cubex_ops
