#pragma once
#include "common/types.hpp"

namespace cubex_ops {

// Those that have kernels of their own from and to f32.
inline constexpr auto cast_halves = std::conditional_t<std::is_same_v<decltype(built(Among<f32>{})), Among<>>, Among<>,
                                                       decltype(built(Among<f16, bf16>{}))>{};

inline constexpr auto cast_doubles = built(Among<f64>{});

}  // namespace cubex_ops
