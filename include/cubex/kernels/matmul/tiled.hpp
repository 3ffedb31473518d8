// The matmul in tiles, for every target.
#pragma once
#include <cubex/kernels/matmul/problem.hpp>

namespace cubex::detail::blocks {

// Hopper's tensor cores take 64 rows, but as few as 16 columns. So there a few rows are multiplied as `transposes`.
template <class P, Sides sides, Schedule how, bool transposes = false> constexpr auto tiled_matmul(auto suits) {
    constexpr int rows = sides.rows;
    constexpr int columns = sides.columns;
    Let<"i", usize> i;
    Let<"j", usize> j;
    Let<"batch", usize> batch;
    Let<"k", usize> k;
    Var<"sums", tiles::Tile<SumOf<typename P::T>, transposes ? columns : rows, transposes ? rows : columns>> sums;
    Let<"results", tiles::Tile<typename P::Result, rows, columns>> results;
    auto top = i * lit<rows>;
    auto left = j * lit<columns>;
    auto a = P::at(P::a, batch, top, k, [=](auto... at) { return tiles::load<rows, sides.depth>(P::a, at...); });
    auto b = P::at(P::b, batch, k, left, [=](auto... at) { return tiles::load<sides.depth, columns>(P::b, at...); });
    auto store = P::at(P::output, batch, top, left, [=](auto... at) {
        return tiles::store(results, P::output, at...);
    });
    auto multiply = [](auto x, auto y) {
        if constexpr (std::is_same_v<typename P::Operand, tf32> && how.tensor_cores.value_or(true)) {
            return tiles::dot<tf32>(x, y);
        } else {
            return tiles::dot(x, y);
        }
    };
    auto row = top + tiles::row_index<rows>;
    auto column = left + tiles::column_index<columns>;
    auto steps = range(0_c, P::depth(), lit<sides.depth>);
    auto work = [=] {
        if constexpr (transposes) {
            return block(for_(k, steps, sums += multiply(transposed(b), transposed(a))),
                results = P::finish(transposed(sums), batch, row, column),
                store);
        } else {
            return block(for_(k, steps, sums += multiply(a, b)), results = P::finish(sums, batch, row, column), store);
        }
    };
    return tiles::kernel(tiles::schedule<how>, P::taking([=] {
        return when(suits,
            over_cubes(i, div_ceil(P::rows(), lit<rows>), j, div_ceil(P::columns(), lit<columns>), batch, P::batches(),
                var(sums = 0_c),
                work()));
    }));
}

}  // namespace cubex::detail::blocks
