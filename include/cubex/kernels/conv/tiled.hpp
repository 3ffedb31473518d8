// Convolution in tiles, for every target, as an implicit GEMM: its rows are gathered from the image.
#pragma once
#include <cubex/kernels/conv/problem.hpp>

namespace cubex::detail::blocks {

// A step takes some channels of one tap, which lie side by side. With `mixes_taps` it runs on into the next taps, which
// suits few channels, and each element is gathered alone.
template <class P, Sides sides, Schedule how, bool mixes_taps = false> constexpr auto tiled_conv(auto suits) {
    constexpr int rows = sides.rows;
    constexpr int columns = sides.columns;
    constexpr int depth = sides.depth;
    Let<"i", usize> i;
    Let<"j", usize> j;
    Let<"step", usize> step;
    Var<"sums", tiles::Tile<f32, rows, columns>> sums;
    auto left = j * lit<columns>;
    auto pixel = i * lit<rows> + tiles::row_index<rows>;
    auto row = pixel / P::output.shape(2_c);
    auto image = row / P::output.shape(1_c);
    auto y = row - image * P::output.shape(1_c);
    auto x = pixel - row * P::output.shape(2_c);
    auto down = [](auto tap) { return tap / P::filter.shape(1_c); };
    auto along = [=](auto tap) { return tap - down(tap) * P::filter.shape(1_c); };
    // In the padding a coordinate wraps around, and so lies past the edge.
    auto pixels_at = [=](auto tap, auto channel) {
        return tiles::load<rows, depth>(P::input, image,
            y * P::stride[0_c] - P::padding[0_c] + down(tap) * P::dilation[0_c],
            x * P::stride[1_c] - P::padding[1_c] + along(tap) * P::dilation[1_c], channel);
    };
    auto weights_at = [=](auto tap, auto channel) {
        return tiles::load<depth, columns>(P::filter, down(tap), along(tap), channel, left);
    };
    auto multiply = [=] {
        if constexpr (mixes_taps) {
            auto all = P::taps() * P::channels();
            auto k = step * lit<depth> + tiles::column_index<depth>;
            auto tap = k / P::channels();
            auto channel = select(k < all, k - tap * P::channels(), P::channels());
            return for_(step, range(div_ceil(all, lit<depth>)),
                sums += tiles::dot(pixels_at(tap, channel), weights_at(transposed(tap), transposed(channel))));
        } else {
            auto of_tap = div_ceil(P::channels(), lit<depth>);
            auto tap = step / of_tap;
            auto channel = (step - tap * of_tap) * lit<depth>;
            return for_(step, range(P::taps() * of_tap),
                sums += tiles::dot(pixels_at(tap, channel), weights_at(tap, channel)));
        }
    };
    auto body = over_cubes(i, div_ceil(P::pixels(), lit<rows>), j, div_ceil(P::features(), lit<columns>),
        var(sums = 0_c),
        multiply(),
        tiles::store(P::finish(sums, pixel, left + tiles::column_index<columns>), P::output, image, y, x, left));
    return tiles::kernel(tiles::schedule<how>, P::taking([=] { return when(suits, body); }));
}

}  // namespace cubex::detail::blocks
