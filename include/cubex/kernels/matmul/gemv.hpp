// The matmul of one row (GEMV) or a few, where all the time goes on reading b. A cube takes some rows and columns, and
// its units share the depth, which a product of tiles does not.
#pragma once
#include <cubex/kernels/matmul/stored.hpp>

namespace cubex::detail::blocks {

template <class P, bool by_columns, int rows> constexpr auto gemv(auto suits) {
    using Sum = typename P::Sum;
    using A = StoredOperand<P, typename P::A, false>;
    using B = StoredOperand<P, typename P::B, by_columns>;
    constexpr int lanes = std::min(B::lanes, 8);
    constexpr int wide = by_columns ? 32 : 8;  // units along b's neighbours
    constexpr int deep = 256 / wide;
    constexpr int own = by_columns ? 1 : lanes;        // columns of a unit
    constexpr int sharers = by_columns ? wide : deep;  // units of a column
    constexpr int columns = 256 / sharers * own;
    constexpr int results = rows * columns;
    constexpr int reach = by_columns ? wide * lanes : deep;  // the depth of one load by every unit
    // Converting fp8 takes many registers.
    constexpr int in_flight = is_fp8_type<typename P::T> ? 1 : (by_columns ? 4 : 8) * (rows == 1 ? 2 : 1);

    Let<"index", usize> index;
    Let<"batch", usize> batch;
    Let<"first", usize> first;
    Let<"turn", u32> turn;
    Let<"r", u32> r;
    Let<"i", u32> i;
    Var<"total", Sum> total;
    VarOf<"sums", local<Line<Sum, own>, rows>> sums;
    VarOf<"parts", shared<Sum, sharers, results>> parts;
    auto across = div_ceil(P::columns(), lit<columns>);
    auto top = index / across * lit<rows>;
    auto left = index % across * lit<columns>;
    auto sharer = select(lit<by_columns>, unit_pos_x, unit_pos_y);
    auto own_column = select(lit<by_columns>, unit_pos_y, unit_pos_x) * lit<own>;
    auto k = first + turn * lit<reach> + sharer * lit<(by_columns ? lanes : 1)>;
    auto product = [=] {
        if constexpr (by_columns) {
            return dot(cast<Sum>(A::template line_at<lanes>(batch, top + r, k)),
                cast<Sum>(B::template line_at<lanes>(batch, left + own_column, k)));
        } else {
            return cast<Sum>(P::at(P::a, batch, top + r, k, [](auto... at) { return P::a(at...); })) *
                   cast<Sum>(B::template line_at<lanes>(batch, k, left + own_column));
        }
    };
    // Rows are rotated against bank conflicts, since padding would pass the 32 KiB that some devices have.
    auto part = [=](auto of, auto place) { return parts(of, (place + of) % lit<results>); };
    auto row = top + unit_pos / lit<columns>;
    auto column = left + unit_pos % lit<columns>;
    auto body = over_cubes(index, div_ceil(P::rows(), lit<rows>) * across, batch, P::batches(),
        var(sums, parts),
        unroll(r, range(lit<rows>), sums[r] = empty<Line<Sum, own>>()),
        for_(first, range(0_c, P::depth(), lit<in_flight * reach>),
            unroll(turn, range(lit<in_flight>), unroll(r, range(lit<rows>), sums[r] += product()))),
        unroll(r, range(lit<rows>),
            unroll(i, range(lit<own>), part(sharer, r * lit<columns> + own_column + i) = sums[r][i])),
        sync_cube,  // a unit adds up what all the sharers of its column wrote
        if_(unit_pos < lit<results>,
            block(var(total = 0_c),
                unroll(i, range(lit<sharers>), total += part(i, unit_pos)),
                P::leave(total, batch, row, column))));
    return kernel(cube<wide, deep>, resident<(rows == 1 ? 2 : 1)>, P::taking([=] {
        return when(suits && (lit<!by_columns> || A::is_in_lines()) && B::is_in_lines(), body);
    }));
}

}  // namespace cubex::detail::blocks
