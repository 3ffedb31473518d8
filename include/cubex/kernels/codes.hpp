// The codes of quantisation. It has no part of the language, so host code may include it too.
#pragma once
#include <cubex/ir/elements.hpp>
#include <type_traits>

namespace cubex::kernels {

/// The code that quantisation gives the largest magnitude: 127 for i8, 448 for e4m3, 57,344 for e5m2, and 7 for u8,
/// which holds two codes of 4 bits.
template <class Code>
inline constexpr f32 largest_code = std::is_same_v<Code, u8>     ? 7
                                    : std::is_same_v<Code, i8>   ? 127
                                    : std::is_same_v<Code, e4m3> ? 448
                                                                 : 57344;

}  // namespace cubex::kernels
