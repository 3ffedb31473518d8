// What the kernels and the loops must agree on.
#pragma once

namespace sizes {

inline constexpr int side = 1500;  // of a picture
inline constexpr float cosine = 0.96F;
inline constexpr float sine = 0.28F;
inline constexpr int stages = 10;
inline constexpr int points = 1 << stages;  // of a Fourier transform
inline constexpr int most_turns = 100;
inline constexpr int nodes = 256;  // along the side of a grid

}  // namespace sizes
