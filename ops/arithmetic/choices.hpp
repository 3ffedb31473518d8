// One kernel serves each of these groups of operations, and chooses by a scalar.
#pragma once
#include <cubex/element_type.hpp>

namespace cubex_ops {

enum class Binary : cubex::u8 { add, subtract, multiply, divide, minimum, maximum };
enum class Unary : cubex::u8 { negate, abs, relu, exp, log, sqrt, tanh, sigmoid, silu, gelu };

}  // namespace cubex_ops
