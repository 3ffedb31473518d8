// A product of fp8 with block scales. Each 128 of the depth is summed apart, and then scaled and added in f32.
#pragma once
#include <cubex/kernels/common/calling.hpp>
#include <cubex/kernels/products/operands.hpp>

namespace cubex::detail::blocks {

template <class T, class Operand, Sides sides, Schedule how, class Epilogue, class... Extra>
constexpr auto tiled_scaled() {
    using Result = ResultOf<Epilogue, Any<f32>, Any<usize>, Any<usize>, Extra...>;
    return tiles::kernel(tiles::schedule<how>,
        [](InTensor<"a", T, 2> a, InTensor<"a_scales", f32, 2> a_scales, InTensor<"b", T, 2> b,
            InTensor<"b_scales", f32, 2> b_scales, OutTensor<"output", Result, 2> output, Extra...) {
            Let<"i", usize> i;
            Let<"j", usize> j;
            Let<"step", usize> step;
            Var<"sums", tiles::Tile<f32, sides.rows, sides.columns>> sums;
            auto top = i * lit<sides.rows>;
            auto left = j * lit<sides.columns>;
            auto k = step * lit<sides.depth>;
            auto product = tiles::dot(cast<Operand>(tiles::load<sides.rows, sides.depth>(a, top, k)),
                cast<Operand>(tiles::load<sides.depth, sides.columns>(b, k, left)));
            auto scale_of = fn([=](auto row) { return a_scales(row, k / 128_c) * b_scales(k / 128_c, left / 128_c); });
            auto finish = fn([](auto sum, auto r, auto c) { return call_leading(Epilogue{}, sum, r, c, Extra{}...); });
            auto row = top + tiles::row_index<sides.rows>;
            auto body = over_cubes(i, div_ceil(a.shape(0_c), lit<sides.rows>),
                j, div_ceil(b.shape(1_c), lit<sides.columns>),
                var(sums = 0_c),
                for_(step, range(div_ceil(a.shape(1_c), lit<sides.depth>)), sums = fma(product, scale_of(row), sums)),
                tiles::store(finish(sums, row, left + tiles::column_index<sides.columns>), output, top, left));
            auto blocks = div_ceil(a.shape(1_c), 128_c);
            auto scaled = expects(a_scales.shape(0_c) == a.shape(0_c) && a_scales.shape(1_c) == blocks,
                expects(b_scales.shape(0_c) == blocks && b_scales.shape(1_c) == div_ceil(b.shape(1_c), 128_c), body));
            return expects(a.shape(1_c) == b.shape(0_c),
                expects(output.shape(0_c) == a.shape(0_c) && output.shape(1_c) == b.shape(1_c), scaled));
        });
}

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A launcher `(a, a_scales, b, b_scales, output, extra...)` for a product of e4m3 or e5m2. `a` has a scale for each
/// 128 of a row, and `b` for each block of 128 by 128. It stores `epilogue(sum, row, column, extra...)`, by default as
/// bf16.
template <class T, class... Extra, class Epilogue = detail::blocks::RoundedSum<T>>
constexpr auto scaled_matmul(Epilogue = {}) {
    using namespace detail::blocks;
    static_assert(is_fp8_type<T>, "cubex: scaled_matmul takes e4m3 or e5m2");
    constexpr Schedule by_tensor_cores{.tensor_cores = true, .forms = Forms::nt};
    constexpr Schedule by_units{.tensor_cores = false, .forms = Forms::general};
    return variants(
        only_for<target::hopper>(tiled_scaled<T, T, {128, 128, 128}, by_tensor_cores, Epilogue, Extra...>()),
        except_for<target::hopper>(for_gpus(tiled_scaled<T, f16, {64, 64, 64}, by_tensor_cores, Epilogue, Extra...>())),
        for_gpus(tiled_scaled<T, f32, {32, 64, 16}, by_units, Epilogue, Extra...>()),
        only_for<target::cpu>(tiled_scaled<T, f32, {64, 128, 128}, {}, Epilogue, Extra...>()));
}

}  // namespace cubex::kernels
