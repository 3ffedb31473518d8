// What the maker of random tile programs and their test agree on. All follows from a seed.
#pragma once
#include "differential/trial.hpp"

namespace tile_programs {

using namespace cubex;

#ifndef CUBEX_TILE_PROGRAMS
#define CUBEX_TILE_PROGRAMS 12
#endif
inline constexpr u32 count = CUBEX_TILE_PROGRAMS;

// The parameters. Each tensor has three axes.
enum Parameter : u16 { seed_parameter, halves, brains, floats, bytes, indices, wide_results, narrow_results };

// A cube has this many matrices of each output to itself.
inline constexpr u32 slots = 3;
inline constexpr std::array<u32, 2> grid{3, 2};

// The input whose tiles it multiplies.
constexpr Parameter operand_of(u32 seed) {
    return std::array{halves, brains, floats, halves, bytes, brains, halves}[seed % 7];
}
// Whether its tiles have sides of about 16, and so little code.
constexpr bool is_small(u32 seed) { return seed % 6 == 1; }
// Any other has ragged sizes and any strides.
constexpr bool is_aligned(u32 seed) { return seed % 4 != 3; }
// Whether its outputs are so, although its inputs are aligned.
constexpr bool has_ragged_results(u32 seed) { return is_aligned(seed) && seed % 5 == 4; }
// Whether that input is aligned, with its stride of 1 on the last axis but one.
constexpr bool is_by_columns(u32 seed) { return seed % 8 == 2; }

}  // namespace tile_programs
