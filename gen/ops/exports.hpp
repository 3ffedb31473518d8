// What the export lists of cubex-ops share.
#pragma once
#include <cubex/generate.hpp>
#include <cubex/kernels/functions.hpp>

#include "contract.hpp"

namespace cubex::detail::ops {

using namespace blocks;

inline constexpr int rank = kernel_rank;

inline constexpr auto floats = types<f16, bf16, f32, f64>;
inline constexpr auto narrow_floats = types<f16, bf16, f32>;
// Signed integers wrap around as unsigned ones do.
inline constexpr auto summable = types<f16, bf16, f32, f64, u32, u64>;
inline constexpr auto ordered = types<f16, bf16, f32, f64, i32, u32, i64, u64>;
// What is only moved needs a kernel for each size.
inline constexpr auto sizes = types<u8, u16, u32, u64>;

}  // namespace cubex::detail::ops
