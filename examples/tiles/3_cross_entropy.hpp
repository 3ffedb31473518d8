// A fused cross-entropy: the loss of each row of logits, and its gradient. A row is too long to hold, so a first loop
// keeps a running maximum and sum (an online softmax), and a second writes the gradient.
#pragma once
#include <cubex/tiles.hpp>

namespace lessons {

using namespace cubex::lang;
using namespace cubex::tiles;

template <class T, int width, Schedule how = Schedule{}>
constexpr auto cross_entropy = kernel(schedule<how>, [](InTensor<"logits", T, 2> logits, In<"labels", u32> labels,
                                                         Out<"loss", f32> loss, OutTensor<"gradient", T, 2> gradient) {
    Let<"row", usize> row;
    Let<"first", usize> first;
    Let<"x", Tile<f32, 1, width>> x;
    Let<"top", Tile<f32, 1, 1>> top;
    Let<"log_total", Tile<f32, 1, 1>> log_total;
    Var<"peak", Tile<f32, 1, 1>> peak;
    Var<"total", Tile<f32, 1, 1>> total;
    auto parts = range(0_c, logits.shape(1_c), lit<width>);
    auto column = first + column_index<width>;
    auto part = cast<f32>(load<width>(logits, row, first));
    return over_cubes(row, logits.shape(0_c),
        var(peak = limits<f32>::min, total = 0_c),
        for_(first, parts,
            x = select(column < logits.shape(1_c), part, limits<f32>::neg_infinity),
            top = max(peak, row_max(x)),
            total = total * fast::exp(peak - top) + row_sum(fast::exp(x - top)),
            peak = top),
        log_total = peak + log(total),
        store(log_total - cast<f32>(logits(row, labels[row])), loss, row),
        for_(first, parts,
            store(cast<T>(fast::exp(part - log_total) - cast<f32>(column == labels[row])), gradient, row, first)));
});

}  // namespace lessons
