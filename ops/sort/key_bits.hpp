#pragma once
#include "common/types.hpp"

namespace cubex_ops {

inline constexpr auto key_bits = serving<has_size_of>(Among<u16, u32, u64>{});
inline constexpr Among<u32, u64> value_bits;

}  // namespace cubex_ops
