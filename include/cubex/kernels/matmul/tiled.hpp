// The matmul in tiles, for every target.
#pragma once
#include <cubex/kernels/matmul/problem.hpp>
#include <cubex/kernels/products/parts.hpp>

namespace cubex::detail::blocks {

// If it `is_planned`, it also takes the parts of its depth and their partials.
template <class P, Tiling tiling, bool is_planned = false> constexpr auto tiled_matmul(auto suits) {
    using Sum = typename P::Sum;
    constexpr int rows = tiling.sides.rows;
    constexpr int columns = tiling.sides.columns;
    constexpr int depth = tiling.sides.depth;
    constexpr bool transposes = tiling.rows == TileRows::turned;
    Let<"i", usize> i;
    Let<"j", usize> j;
    Let<"piece", usize> piece;  // of a matrix's depth
    Let<"step", usize> step;
    Var<"sums", tiles::Tile<Sum, transposes ? columns : rows, transposes ? rows : columns>> sums;
    Let<"results", tiles::Tile<typename P::Result, rows, columns>> results;
    auto parts = pick<is_planned>(PartCount{}, cast<usize>(1_c));
    auto batch = piece / parts;
    auto top = i * lit<rows>;
    auto left = j * lit<columns>;
    auto k = step * lit<depth>;
    auto turned = [](auto tile) {
        if constexpr (transposes) {
            return transposed(std::move(tile));
        } else {
            return tile;
        }
    };
    auto a = P::at(P::a, batch, top, k, [=](auto... at) { return tiles::load<rows, depth>(P::a, at...); });
    auto b = P::at(P::b, batch, k, left, [=](auto... at) { return tiles::load<depth, columns>(P::b, at...); });
    auto multiply = [](auto x, auto y) {
        if constexpr (std::is_same_v<typename P::Operand, tf32> && tiling.how.tensor_cores.value_or(true)) {
            return tiles::dot<tf32>(x, y);
        } else {
            return tiles::dot(x, y);
        }
    };
    auto add_products = for_(step, steps_of_part(div_ceil(P::depth(), lit<depth>), piece % parts, parts),
        sums += multiply(turned(pick<transposes>(b, a)), turned(pick<transposes>(a, b))));
    auto take_output = P::at(P::output, batch, top, left, [=](auto... at) {
        if constexpr (P::may_accumulate) {
            return if_(Accumulate{} && parts == 1_c,
                sums = turned(cast<Sum>(tiles::load<rows, columns>(P::output, at...))));
        } else {
            return block();
        }
    });
    auto leave = block(
        results = P::finish(turned(sums), batch, top + tiles::row_index<rows>, left + tiles::column_index<columns>),
        P::at(P::output, batch, top, left, [=](auto... at) { return tiles::store(results, P::output, at...); }));
    auto ending_with = [=](auto last) {
        return [=] {
            return when(suits && pick<is_planned>(is_in_whole_lines(Partials<Sum>{}), lit<true>),
                over_cubes(i, div_ceil(P::rows(), lit<rows>), j, div_ceil(P::columns(), lit<columns>),
                    piece, P::batches() * parts,
                    var(sums = 0_c),
                    take_output,
                    add_products,
                    last));
        };
    };
    if constexpr (is_planned) {
        auto leave_part = tiles::store(turned(sums), Partials<Sum>{}, piece, top, left);
        return tiles::kernel(tiles::schedule<tiling.how>,
            P::template taking<Choice, PartCount, Partials<Sum>>(ending_with(if_(parts == 1_c, leave, leave_part))));
    } else {
        return tiles::kernel(tiles::schedule<tiling.how>, P::taking(ending_with(leave)));
    }
}

}  // namespace cubex::detail::blocks
