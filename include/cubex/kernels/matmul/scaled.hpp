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
            constexpr int columns = std::min(sides.columns, 128);
            constexpr bool has_twin = sides.columns > columns;  // a second block, which shares the tiles of `a`
            using Sums = tiles::Tile<f32, sides.rows, columns>;
            Var<"sums", Sums> sums;
            Var<"twin_sums", Sums> twin_sums;
            Let<"product", Sums> product;
            Let<"own_scales", tiles::Tile<f32, sides.rows, 1>> own_scales;
            Var<"next_scales", tiles::Tile<f32, sides.rows, 1>> next_scales;
            Let<"common", Line<f32, 2>> common;
            Var<"next_common", Line<f32, 2>> next_common;
            auto top = i * lit<sides.rows>;
            auto left = j * lit<sides.columns>;
            auto k = step * lit<sides.depth>;
            Let<"terms", tiles::Tile<Operand, sides.rows, sides.depth>> terms;
            auto multiplied = [=](auto from) {
                return tiles::dot(terms, cast<Operand>(tiles::load<sides.depth, columns>(b, k, from)));
            };
            // Scales are read ahead, or each product would wait for them.
            auto scales_at = [=](auto depth) { return tiles::load<sides.rows, 1>(a_scales, top, depth / 128_c); };
            auto common_at = [=](auto depth) {
                return line(b_scales(depth / 128_c, left / 128_c), b_scales(depth / 128_c, left / 128_c + 1_c));
            };
            auto finish = fn([](auto sum, auto r, auto c) { return call_leading(Epilogue{}, sum, r, c, Extra{}...); });
            auto leave = [=](auto whole, auto from) {
                auto row = top + tiles::row_index<sides.rows>;
                return tiles::store(finish(whole, row, from + tiles::column_index<columns>), output, top, from);
            };
            auto body = over_cubes(i, div_ceil(a.shape(0_c), lit<sides.rows>),
                j, div_ceil(b.shape(1_c), lit<sides.columns>),
                var(sums = 0_c, twin_sums = 0_c),
                var(next_scales = scales_at(cast<usize>(0_c)), next_common = common_at(cast<usize>(0_c))),
                for_(step, range(div_ceil(a.shape(1_c), lit<sides.depth>)),
                    terms = cast<Operand>(tiles::load<sides.rows, sides.depth>(a, top, k)),
                    product = multiplied(left),
                    own_scales = next_scales,
                    common = next_common,
                    next_scales = scales_at(k + lit<sides.depth>),
                    next_common = common_at(k + lit<sides.depth>),
                    sums = fma(product, own_scales * common[0_c], sums),
                    if_(lit<has_twin>, twin_sums = fma(multiplied(left + 128_c), own_scales * common[1_c], twin_sums))),
                leave(sums, left),
                if_(lit<has_twin>, leave(twin_sums, left + 128_c)));
            auto blocks = div_ceil(a.shape(1_c), 128_c);
            auto scaled = expects(a_scales.shape(0_c) == a.shape(0_c) && a_scales.shape(1_c) == blocks,
                expects(b_scales.shape(0_c) == blocks && b_scales.shape(1_c) == div_ceil(b.shape(1_c), 128_c), body));
            auto shaped = expects(a.shape(1_c) == b.shape(0_c),
                expects(output.shape(0_c) == a.shape(0_c) && output.shape(1_c) == b.shape(1_c), scaled));
            return when(lit<!has_twin> || div_ceil(a.shape(0_c), 128_c) * div_ceil(b.shape(1_c), 128_c) > device_cores,
                shaped);
        });
}

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A block-scaled fp8 GEMM of e4m3 or e5m2, which stores `epilogue(sum, row, column, extra...)`, by default as bf16.
/// Its launcher takes `(a, a_scales, b, b_scales, output, extra...)`. `a` has a scale for each 128 elements of a row,
/// and `b` for each tile of 128 by 128.
template <class T, class... Extra, class Epilogue = detail::blocks::RoundedSum<T>>
constexpr auto scaled_matmul(Epilogue = {}) {
    using namespace detail::blocks;
    static_assert(is_fp8_type<T>, "cubex: scaled_matmul takes e4m3 or e5m2");
    constexpr Schedule by_tensor_cores{.tensor_cores = true, .forms = Forms::nt};
    constexpr Schedule unshared{.cluster = 1, .tensor_cores = true, .forms = Forms::nt};
    constexpr Schedule by_units{.tensor_cores = false, .forms = Forms::general};
    return variants(
        only_for<target::hopper>(tiled_scaled<T, T, {128, 256, 128}, unshared, Epilogue, Extra...>(),
            tiled_scaled<T, T, {128, 128, 128}, by_tensor_cores, Epilogue, Extra...>()),
        except_for<target::hopper>(for_gpus(tiled_scaled<T, f16, {64, 64, 64}, by_tensor_cores, Epilogue, Extra...>())),
        for_gpus(tiled_scaled<T, f32, {32, 64, 16}, by_units, Epilogue, Extra...>()),
        only_for<target::cpu>(tiled_scaled<T, f32, {64, 128, 128}, {}, Epilogue, Extra...>()));
}

}  // namespace cubex::kernels
