// Operands that the generator can see. A trial fixes both operands, or one, or makes them the same value.
#pragma once
#include <array>
#include <limits>

#include "rows.hpp"

namespace operations {

// Where each kind of trial ends.
inline constexpr cubex::u32 both_fixed = 12;
inline constexpr cubex::u32 right_fixed = both_fixed + 8;
inline constexpr cubex::u32 left_fixed = right_fixed + 3;
inline constexpr cubex::u32 all_trials = left_fixed + 1;

// A kernel is told `trial * trial_stride + row`.
inline constexpr cubex::u32 trial_stride = 256;

template <class T> inline constexpr cubex::u32 trials = std::is_integral_v<T> ? all_trials : both_fixed;

// The x or the y of each trial. Its z is the next trial's y.
template <class T> constexpr std::array<T, all_trials + 1> fixed_operands(bool right) {
    std::array<T, all_trials + 1> operands{};
    if constexpr (std::is_integral_v<T>) {
        constexpr cubex::i64 bits = 8 * sizeof(T);
        constexpr cubex::i64 high = std::numeric_limits<std::make_signed_t<T>>::max();
        constexpr cubex::i64 low = -high - 1;
        // clang-format off
        constexpr cubex::i64 pairs[all_trials + 1][2] = {
            {low, -1}, {high, 1}, {-7, 0}, {0, 0}, {-7, 2}, {7, -2}, {-7, -2}, {-4, 2}, {high, high}, {-1, low},
            {0x1234'5678'9ABC'DE70, bits + 3}, {-0x0123'4567'89AB'CDEF, 0x7EDC'BA98'7654'3219},
            {0, 0}, {0, 1}, {0, -1}, {0, 4}, {0, 7}, {0, -3}, {0, bits}, {0, low},
            {0, 0}, {-1, 5}, {low, 1},
            {0, 9}, {0, 2}};
        // clang-format on
        for (std::size_t i = 0; i < operands.size(); ++i) operands[i] = static_cast<T>(pairs[i][right ? 1 : 0]);
    } else {
        constexpr double inf = std::numeric_limits<double>::infinity();
        constexpr double nan = std::numeric_limits<double>::quiet_NaN();
        constexpr double numbers[both_fixed] =
            {-0.0, 0.1, -2.5, 255.5, 2049.0000001, 65520, 0x1p31, -1e10, 0x1p64, -inf, inf, nan};
        for (std::size_t i = 0; i < both_fixed; ++i) operands[i] = static_cast<T>(numbers[i]);
    }
    return operands;
}

}  // namespace operations
