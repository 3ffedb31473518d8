// A grouped GEMM, as for a mixture of experts: each run of rows meets a matrix of its own.
//
// Group g has the tiles of rows from `offsets[g] / rows + g` on, which leaves it enough, so a search finds whose a tile
// is. A few are empty.
#pragma once
#include <cubex/kernels/products/operands.hpp>
#include <cubex/kernels/sort/search.hpp>

namespace cubex::detail::blocks {

template <class T, Sides sides, Schedule how, class Epilogue, class... Extra> constexpr auto tiled_groups() {
    using Result = ResultOf<Epilogue, Any<SumOf<T>>, Any<usize>, Any<usize>, Any<usize>, Extra...>;
    return tiles::kernel(tiles::schedule<how>,
        [](InTensor<"a", T, 2> a, InTensor<"b", T, 3> b, In<"offsets", u32> offsets,
            OutTensor<"output", Result, 2> output, Extra...) {
            Let<"j", usize> j;
            Let<"tile", usize> tile;
            Let<"group", usize> group;
            Let<"top", usize> top;
            Let<"end", usize> end;
            Let<"k", usize> k;
            Var<"sums", tiles::Tile<SumOf<T>, sides.rows, sides.columns>> sums;
            auto start = [=](auto g) { return min(cast<usize>(offsets[g]), a.shape(0_c)); };
            auto first_tile = [=](auto g) { return start(g) / lit<sides.rows> + g; };
            auto is_earlier = fn([=](auto g) { return first_tile(g) <= tile; });
            auto left = j * lit<sides.columns>;
            auto row = top + tiles::row_index<sides.rows>;
            auto finish = fn([=](auto sum, auto r, auto c) {
                return call_leading(Epilogue{}, sum, r, c, group, Extra{}...);
            });
            auto body = over_cubes(j, div_ceil(output.shape(1_c), lit<sides.columns>),
                tile, a.shape(0_c) / lit<sides.rows> + b.shape(0_c),
                group = max(partition_point(b.shape(0_c), is_earlier), 1_c) - 1_c,
                top = start(group) + saturating_sub(tile, first_tile(group)) * lit<sides.rows>,
                end = select(tile < first_tile(group), 0_c, start(group + 1_c)),
                var(sums = 0_c),
                for_(k, range(0_c, select(top < end, a.shape(1_c), 0_c), lit<sides.depth>),
                    sums += tiles::dot(tiles::load<sides.rows, sides.depth>(a, top, k),
                        tiles::load<sides.depth, sides.columns>(b, group, k, left))),
                tiles::store(finish(sums, row, left + tiles::column_index<sides.columns>), output,
                    select(row < end, row, a.shape(0_c)), left));
            return expects(offsets.len() == b.shape(0_c) + 1_c,
                expects(a.shape(1_c) == b.shape(1_c),
                    expects(output.shape(0_c) == a.shape(0_c) && output.shape(1_c) == b.shape(2_c), body)));
        });
}

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A grouped GEMM, as for a mixture of experts (MoE), which stores `epilogue(sum, row, column, g, extra...)`. Its
/// launcher takes `(a, b, offsets, output, extra...)`. The rows of `a` from `offsets[g]` up to the next offset are
/// multiplied by the matrix `b[g]`. Other rows of the output are left as they are.
template <class T, class... Extra, class Epilogue = detail::blocks::RoundedSum<T>>
constexpr auto grouped_matmul(Epilogue = {}) {
    using namespace detail::blocks;
    constexpr Forms usual = Forms::nn | Forms::nt;
    constexpr auto any = variants(
        for_gpus(tiled_groups<T, {64, 64, 16}, {.tensor_cores = false, .forms = Forms::general}, Epilogue, Extra...>()),
        only_for<target::cpu>(tiled_groups<T, {64, 128, 128}, {}, Epilogue, Extra...>()));
    if constexpr (sizeof(T) == 2) {
        return variants(
            only_for<target::hopper>(tiled_groups<T, {128, 128, 64}, {.forms = usual}, Epilogue, Extra...>()),
            except_for<target::hopper>(
                for_gpus(tiled_groups<T, {128, 128, 32}, {.tensor_cores = true, .forms = usual}, Epilogue,
                    Extra...>())),
            any);
    } else {
        return any;
    }
}

}  // namespace cubex::kernels
