// A fused layernorm. A cube holds one row, of up to `width` elements, so it reads that once.
#pragma once
#include <cubex/tiles.hpp>

namespace lessons {

using namespace cubex::lang;
using namespace cubex::tiles;

template <class T, int width, Schedule how = Schedule{}>
constexpr auto layernorm = kernel(schedule<how>, [](InTensor<"x", T, 2> x, In<"weight", T> weight, In<"bias", T> bias,
                                                     OutTensor<"y", T, 2> y) {
    Let<"row", usize> row;
    Let<"values", Tile<f32, 1, width>> values;
    Let<"centred", Tile<f32, 1, width>> centred;
    Let<"scale", Tile<f32, 1, 1>> scale;
    auto count = cast<f32>(x.shape(1_c));
    auto scaled = centred * scale * cast<f32>(load<width>(weight, 0_c)) + cast<f32>(load<width>(bias, 0_c));
    return when(x.shape(1_c) <= lit<width>,
        over_cubes(row, x.shape(0_c),
            values = cast<f32>(load<width>(x, row, 0_c)),
            centred = select(column_index<width> < x.shape(1_c), values - row_sum(values) / count, 0_c),
            scale = rsqrt(row_sum(centred * centred) / count + 1e-5_c),
            store(cast<T>(scaled), y, row, 0_c)));
});

}  // namespace lessons
