// The operations that reach across the lanes of a line, for both the kernels and the host.
#pragma once
#include <cubex/ir/elements.hpp>

namespace operations {

// A row is: name, the kernel's expression, and the host's for lane i. x and y are lines of n, and v is a variable that
// starts as x. k is a lane chosen at run time, or n, which is out of bounds.
// clang-format off
#define LANE_ROWS(X) \
    X(fill, fill<n>(y[0_c]), y[0]) \
    X(fill_literal, fill<L>(7_c), 7) \
    X(cast_broadcasts, cast<L>(y[0_c]), y[0]) \
    X(empty, empty<L>(), 0) \
    X(size, cast<T>(lit<decltype(x.size())::value>), n) \
    X(from_lanes, mirrored(x, std::make_integer_sequence<int, n>{}), x[n - 1 - i]) \
    X(read_last, x[lit<n - 1>], x[n - 1]) \
    X(read_chosen, x[k], k < n ? x[k] : 0) \
    X(read_chosen_of_variable, v[k], k < n ? x[k] : 0) \
    X(write_last, block(v[lit<n - 1>] = y[0_c], v), i == n - 1 ? y[0] : x[i]) \
    X(write_chosen, block(v[k] = y[0_c], v), i == k ? y[0] : x[i]) \
    X(update_chosen, block(v[k] -= y[0_c], v), i == k ? x[i] - y[0] : x[i]) \
    X(assign_scalar, block(v = y[0_c], v), y[0]) \
    X(scalar_on_right, x * y[0_c], x[i] * y[0]) \
    X(scalar_on_left, y[0_c] - x, y[0] - x[i]) \
    X(select_by_scalar, select(k == 0_c, x, y), k == 0 ? x[i] : y[i]) \
    X(select_scalars_by_line, select(x < y, y[0_c], 1_c), x[i] < y[i] ? y[0] : 1) \
    X(all, all(x == y), x == y) \
    X(any, any(x != y), x != y) \
    X(lane_sum, lane_sum(x), std::accumulate(x.begin(), x.end(), Wide{})) \
    X(lane_min, lane_min(x), std::ranges::min(x)) \
    X(lane_max, lane_max(x), std::ranges::max(x)) \
    X(dot, dot(x, y), dot(x, y))

#define FLOAT_LANE_ROWS(X) \
    X(magnitude, magnitude(x), std::sqrt(static_cast<Real>(dot(x, x)))) \
    X(normalize, normalize(x), static_cast<Real>(x[i]) / std::sqrt(static_cast<Real>(dot(x, x))))
// clang-format on

enum class LaneRow : cubex::u32 {
#define LANE_ROW(name, kernel, host) name,
    LANE_ROWS(LANE_ROW) FLOAT_LANE_ROWS(LANE_ROW)
#undef LANE_ROW
};

// Each type takes one width.
#define LANE_TYPES(X) \
    X(i8, 16)         \
    X(u8, 2) X(i16, 1) X(u16, 8) X(i32, 4) X(u32, 8) X(i64, 2) X(u64, 4) X(f16, 4) X(bf16, 8) X(f32, 16) X(f64, 2)

}  // namespace operations
