// Each cube loads a tile of each vector, and stores their sum. Past the end, loads give zeros and stores do nothing.
#pragma once
#include <cubex/tiles.hpp>

namespace lessons {

using namespace cubex::lang;
using namespace cubex::tiles;

template <class T, int size = 2048>
constexpr auto vector_sum = kernel([](In<"x", T> x, In<"y", T> y, Out<"sum", T> sum) {
    Let<"part", usize> part;
    auto first = part * lit<size>;
    return over_cubes(part, div_ceil(sum.len(), lit<size>),
        store(load<size>(x, first) + load<size>(y, first), sum, first));
});

}  // namespace lessons
