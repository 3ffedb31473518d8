// What the kernels of cubex-ops and the code that calls them must agree on.
#pragma once
#include <cubex/kernels/detail/codes.hpp>

namespace cubex::detail::ops {

// The most at which the arguments of the usual kernels fit Vulkan's push constants.
inline constexpr int kernel_rank = 6;

template <class... Ts> struct Among {};
inline constexpr Among<f16, bf16, f32, f64> floats;
inline constexpr Among<f16, bf16, f32> narrow_floats;
// Signed integers wrap around as unsigned ones do.
inline constexpr Among<f16, bf16, f32, f64, u32, u64> summable;
inline constexpr Among<f16, bf16, f32, f64, i32, u32, i64, u64> ordered;
// What is only moved needs a kernel for each size.
inline constexpr Among<u8, u16, u32, u64> sizes;
inline constexpr Among<i8, u8, e4m3, e5m2> code_types;

// One kernel serves each of these families, and chooses by a scalar.
enum class Binary : u8 { add, subtract, multiply, divide, minimum, maximum };
enum class Unary : u8 { negate, abs, relu, exp, log, sqrt, tanh, sigmoid, silu, gelu };

}  // namespace cubex::detail::ops
