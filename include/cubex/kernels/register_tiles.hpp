// Work on an accumulator of 16 rows in a plane of 32, where each unit holds a quarter of two rows.
#pragma once
#include <cubex/kernels/common/calling.hpp>

namespace cubex::kernels {

/// Runs `visit(i, slot, offset)` for each `sums[i]` that this unit holds of a tensor core accumulator of 16 rows, in a
/// plane of 32. The element's row is `fragment_row(sums, 2 * slot)`, and its column is
/// `fragment_column(sums, 0) + offset`.
template <class Sums, class Visit> constexpr auto each_element(Sums sums, Visit visit) {
    return unroll(range(sums.len()), [=](auto i) { return visit(i, i / 2_c % 2_c, i / 4_c * 8_c + i % 2_c); });
}

/// Reduces by `join` this unit's part of its two rows of a tensor core accumulator of 16 rows, in a plane of 32. It
/// gives a line of two partial results, which `join_rows` completes.
template <class Sums, class Join> constexpr auto join_own(Sums sums, Join join) {
    // Two chains a row leave less to wait for than one.
    return let(var(line(sums[0_c], sums[1_c], sums[2_c], sums[3_c])), [=](auto parts) {
        return block(
            unroll(range(4_c, sums.len()), [=](auto i) { return parts[i % 4_c] = join(parts[i % 4_c], sums[i]); }),
            line(join(parts[0_c], parts[1_c]), join(parts[2_c], parts[3_c])));
    });
}

/// `join_rows(own, join)` completes the row reductions of `join_own`, by shuffles among the four units that hold each
/// row.
inline constexpr auto join_rows = fn([](auto own, auto join) {
    return let(join(own, plane_shuffle_xor(own, 1_c)),
        [=](auto half) { return join(half, plane_shuffle_xor(half, 2_c)); });
});

}  // namespace cubex::kernels
