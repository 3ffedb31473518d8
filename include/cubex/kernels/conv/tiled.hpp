// Convolution in tiles, for every target, as an implicit GEMM: its rows are gathered from the image.
#pragma once
#include <cubex/kernels/conv/problem.hpp>
#include <cubex/kernels/products/parts.hpp>

namespace cubex::detail::blocks {

// A step takes some channels of one tap, which lie side by side. Plain rows are a stretch of one row of the image, and
// need a stride of 1. Where each element is gathered alone, a step runs on into the next taps, which suits few
// channels.
template <class P, Tiling tiling, bool is_planned = false> constexpr auto tiled_conv(auto suits) {
    using G = Grouped<P>;
    constexpr int rows = tiling.sides.rows;
    constexpr int columns = tiling.sides.columns;
    constexpr int depth = tiling.sides.depth;
    constexpr bool gathers = tiling.rows != TileRows::plain;
    constexpr bool splits = is_planned && gathers;
    Let<"i", usize> i;
    Let<"j", usize> j;
    Let<"piece", usize> piece;  // of a group's depth
    Let<"step", usize> step;
    Var<"sums", tiles::Tile<f32, rows, columns>> sums;
    auto parts = pick<splits>(PartCount{}, cast<usize>(1_c));
    auto group = piece / parts;
    auto left = j * lit<columns>;
    auto width = G::output.shape(3_c);
    auto of_row = div_ceil(width, lit<rows>);
    auto count = pick<gathers>(div_ceil(G::pixels(), lit<rows>), G::output.shape(1_c) * G::output.shape(2_c) * of_row);
    auto first = pick<gathers>(i * lit<rows>, i / of_row * width + i % of_row * lit<rows>);
    auto pixel = first + tiles::row_index<rows>;
    auto at_rows = [=](auto use) {
        if constexpr (gathers) {
            return G::at(pixel, use);
        } else {
            return use(i / of_row / G::output.shape(2_c), i / of_row % G::output.shape(2_c), i % of_row * lit<rows>);
        }
    };
    auto down = [](auto tap) { return tap / G::filter.shape(2_c); };
    auto along = [=](auto tap) { return tap - down(tap) * G::filter.shape(2_c); };
    // In the padding a coordinate wraps around, and so lies past the edge.
    auto pixels_at = [=](auto tap, auto channel) {
        return at_rows([=](auto image, auto y, auto x) {
            return tiles::load<rows, depth>(G::input, group, image,
                y * P::stride[0_c] - P::padding[0_c] + down(tap) * P::dilation[0_c],
                pick<gathers>(x * P::stride[1_c], x) - P::padding[1_c] + along(tap) * P::dilation[1_c], channel);
        });
    };
    auto weights_at = [=](auto tap, auto channel) {
        return tiles::load<depth, columns>(G::filter, group, down(tap), along(tap), channel, left);
    };
    auto multiply = [=] {
        if constexpr (tiling.rows == TileRows::elements) {
            auto all = G::taps() * G::channels();
            auto k = step * lit<depth> + tiles::column_index<depth>;
            auto tap = k / G::channels();
            auto channel = select(k < all, k - tap * G::channels(), G::channels());
            return for_(step, steps_of_part(div_ceil(all, lit<depth>), piece % parts, parts),
                sums += tiles::dot(pixels_at(tap, channel), weights_at(transposed(tap), transposed(channel))));
        } else {
            auto of_tap = div_ceil(G::channels(), lit<depth>);
            auto tap = step / of_tap;
            auto channel = (step - tap * of_tap) * lit<depth>;
            return for_(step, steps_of_part(G::taps() * of_tap, piece % parts, parts),
                sums += tiles::dot(pixels_at(tap, channel), weights_at(tap, channel)));
        }
    };
    auto leave = at_rows([=](auto... at) {
        auto feature = left + tiles::column_index<columns>;
        return tiles::store(G::finish(sums, group, pixel, feature), G::output, group, at..., left);
    });
    auto ending_with = [=](auto last) {
        return [=] {
            return when(suits && pick<splits>(is_in_whole_lines(Partials<f32>{}), lit<true>),
                over_cubes(i, count, j, div_ceil(G::features(), lit<columns>),
                    piece, G::groups() * parts,
                    var(sums = 0_c),
                    multiply(),
                    last));
        };
    };
    if constexpr (is_planned) {
        auto either = if_(parts == 1_c, leave, tiles::store(sums, Partials<f32>{}, piece, first, left));
        return tiles::kernel(tiles::schedule<tiling.how>,
            G::template taking<Choice, PartCount, Partials<f32>>(ending_with(pick<gathers>(either, leave))));
    } else {
        return tiles::kernel(tiles::schedule<tiling.how>, G::taking(ending_with(leave)));
    }
}

}  // namespace cubex::detail::blocks
