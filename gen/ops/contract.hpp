// What the kernels of cubex-ops and the code that calls them must agree on.
#pragma once
#include <cubex/ir/elements.hpp>

namespace cubex::detail::ops {

// The most at which the arguments of the usual kernels fit Vulkan's push constants.
inline constexpr int kernel_rank = 6;

// One kernel serves each of these families, and chooses by a scalar.
enum class Binary : u8 { add, subtract, multiply, divide, minimum, maximum };
enum class Unary : u8 { negate, abs, relu, exp, log, sqrt, tanh, sigmoid, silu, gelu };

}  // namespace cubex::detail::ops
