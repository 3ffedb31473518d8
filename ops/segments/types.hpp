#pragma once
#include "common/types.hpp"

namespace cubex_ops {

inline constexpr Among<f32, f64> sparse_values;
// Integers are equal if their bits are.
inline constexpr auto run_keys = serving<wraps_alike>(floats + index_bits);

}  // namespace cubex_ops
