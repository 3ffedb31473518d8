// A matrix product (GEMM). The generator makes a pipeline of the loop, and gives each dot to the tensor cores.
#pragma once
#include <cubex/tiles.hpp>

namespace lessons {

using namespace cubex::lang;
using namespace cubex::tiles;

template <class T, int rows, int columns, int depth, Schedule how = Schedule{}>
constexpr auto matmul = kernel(schedule<how>, [](InTensor<"a", T, 2> a, InTensor<"b", T, 2> b, OutTensor<"c", T, 2> c) {
    Let<"i", usize> i;
    Let<"j", usize> j;
    Let<"k", usize> k;
    Var<"sums", Tile<f32, rows, columns>> sums;
    auto top = i * lit<rows>;
    auto left = j * lit<columns>;
    return expects(a.shape(1_c) == b.shape(0_c),
        over_cubes(i, div_ceil(c.shape(0_c), lit<rows>), j, div_ceil(c.shape(1_c), lit<columns>),
            var(sums = 0_c),
            for_(k, range(0_c, a.shape(1_c), lit<depth>),
                sums += dot(load<rows, depth>(a, top, k), load<depth, columns>(b, k, left))),
            store(cast<T>(sums), c, top, left)));
});

}  // namespace lessons
