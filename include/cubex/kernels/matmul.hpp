// Matrix products, and the tilings that each target chooses among.
#pragma once
#include <cubex/kernels/matmul/gemv.hpp>
#include <cubex/kernels/matmul/planned.hpp>
#include <cubex/kernels/matmul/rearranged.hpp>
#include <cubex/kernels/matmul/whole_tiles.hpp>
#include <cubex/kernels/matmul/widened.hpp>

namespace cubex::detail::blocks {

template <class P> struct MatmulVariants {
    using T = typename P::T;
    static constexpr bool is_half = sizeof(T) == 2;
    static constexpr bool is_tf32 = std::is_same_v<typename P::Operand, tf32>;
    static constexpr bool has_tensor_cores = sizeof(T) < 4 || is_tf32;
    // Such a product is seldom one of a model's many small ones, so it is built with fewer tilings.
    static constexpr bool widens = !Int<T> && sizeof(T) < 4 && sizeof(typename P::Result) > 2;
    static constexpr int panel = 128 / sizeof(T);  // the depth whose rows fill a line of the cache
    static constexpr Forms nt = Forms::nt;
    static constexpr Forms a_by_rows = Forms::nn | nt;
    static constexpr Forms usual = a_by_rows | Forms::tn;
    static constexpr auto always = lit<true>;

    template <int rows, int columns> static constexpr auto cubes() {
        return P::batches() * div_ceil(P::rows(), lit<rows>) * div_ceil(P::columns(), lit<columns>);
    }

    // With mma.sync or cooperative matrices.
    static constexpr Option in_planes(Sides sides, int units, Forms forms, Times times) {
        const int band = sides.rows == 128 ? 4 : 0;
        return {{sides, {.units = units, .band = band, .hopper = false, .tensor_cores = true, .forms = forms}}, times};
    }
    static constexpr Option with_scalars(Sides sides, int units, int resident, Forms forms, Times times) {
        return {{sides, {.units = units, .resident = resident, .hopper = false, .tensor_cores = false, .forms = forms}}, times};
    }
    static constexpr Option any_strides = in_planes({64, 64, 32}, 256, Forms::general, {900, 1400, 1500});

    // wgmma takes other types than f16 and bf16 only with their rows along the depth. The sums of fp8 are added up
    // outside the tensor cores after each 128, and so take twice the registers.
    static constexpr auto for_hopper() {
        constexpr Forms most = is_half ? usual : nt;
        constexpr Forms all = is_half ? Forms::aligned : nt;
        // The largest tile has no registers to spare for ragged rows of words.
        constexpr bool gives_words = sizeof(typename P::Result) > 2;
        constexpr Option few{{{16, 64, is_half ? 256 : 128}, {.stages = 8, .forms = most}, TileRows::turned},
            is_half ? Times{290, 290, 410} : Times{150, 150, 310}};
        constexpr Option medium{{{64, 128, panel}, {.stages = 8, .forms = gives_words ? most : most | Forms::ragged}},
            is_fp8_type<T> ? Times{270, 270, 560} : Times{180, 180, 650}};
        constexpr Option square{{{128, 128, panel}, {.cluster = 1, .forms = all | Forms::ragged}}, {340, 340, 1200}};
        constexpr Option large{{{128, 256, panel}, {.cluster = 2, .forms = gives_words ? most : all | Forms::ragged}},
            {590, 590, 2430}};
        constexpr Option small{{{64, 64, 128}, {.resident = 2, .forms = nt}}, {130, 200, 390}};
        if constexpr (is_fp8_type<T>) {
            return planned_matmul<P, launch_on_cuda, few, small, medium, square, any_strides>();
        } else if constexpr (Int<T>) {
            return planned_matmul<P, launch_on_cuda, few, medium, large, square, any_strides>();
        } else if constexpr (is_half && gives_words) {
            return planned_matmul<P, launch_on_cuda, medium, large, square, any_strides>();
        } else if constexpr (is_half) {
            return planned_matmul<P, launch_on_cuda,
                in_planes({32, 32, 32}, 32, a_by_rows, {60, 300, 120}),
                few,
                Option{{{64, 16, 128}, {.resident = 2, .forms = usual}}, {210, 210, 160}},
                Option{{{64, 64, 128}, {.stages = 6, .forms = usual}}, {260, 260, 430}},
                Option{{{64, 256, 64}, {.units = 128, .stages = 5, .forms = nt}}, {310, 310, 1200}},
                Option{{{128, 128, 64}, {.stages = 6, .forms = usual}}, {320, 320, 1070}},
                Option{{{128, 160, 64}, {.cluster = 1, .forms = nt}}, {400, 400, 1530}},
                Option{{{128, 192, 64}, {.cluster = 1, .forms = usual}}, {470, 470, 1710}},
                medium, large, any_strides>();
        } else {
            return planned_matmul<P, launch_on_cuda,
                Option{{{64, 64, 64}, {.stages = 6, .forms = nt}}, {260, 260, 430}},
                medium, large, square,
                in_planes({32, 64, 32}, 128, Forms::nn | Forms::tn, {250, 500, 500}),
                any_strides>();
        }
    }

    // Of any other device with tensor cores.
    template <int launch_time> static constexpr auto for_planes() {
        constexpr int depth = std::min(panel, 64);
        constexpr int units = is_half || launch_time == launch_on_vulkan ? 128 : 256;
        constexpr Option large = in_planes({128, 128, depth}, units, is_half ? Forms::aligned : a_by_rows, {900, 1250, 1980});
        constexpr Option few = in_planes({32, 64, 2 * depth}, 128, a_by_rows, {630, 1010, 610});
        if constexpr (is_half && !widens) {
            return planned_matmul<P, launch_time,
                in_planes({32, 32, 32}, 32, a_by_rows, {140, 400, 200}),
                in_planes({16, 64, 128}, 128, a_by_rows, {540, 920, 570}),
                few,
                in_planes({64, 64, 64}, 128, usual, {390, 860, 730}),
                in_planes({64, 128, 64}, 128, usual, {600, 1010, 1470}),
                large, any_strides>();
        } else {
            return planned_matmul<P, launch_time, few, large, any_strides>();
        }
    }

    template <int launch_time> static constexpr auto for_f32() {
        constexpr Option few = with_scalars({16, 128, 32}, 128, 0, a_by_rows, {660, 790, 300});
        constexpr Option small = with_scalars({32, 64, 32}, 128, 0, usual, {510, 710, 220});
        constexpr Option medium = with_scalars({64, 128, 16}, 128, 3, Forms::aligned, {750, 1110, 80});
        constexpr Option general = with_scalars({64, 64, 16}, 256, 2, Forms::general, {700, 1100, 300});
        if constexpr (launch_time == launch_on_vulkan) {
            return planned_matmul<P, launch_time, few, small, medium, general>();
        } else {
            constexpr Option large = with_scalars({128, 128, 16}, 256, 2, usual, {1370, 1590, 30});
            return planned_matmul<P, launch_time, few, small, large, medium, general>();
        }
    }

    static constexpr auto for_f64() {
        constexpr auto on_cuda = [](Sides sides, int units, int resident, Forms forms, Times times) {
            return Option{{sides, {.units = units, .resident = resident, .hopper = false, .forms = forms}}, times};
        };
        constexpr auto cuda = planned_matmul<P, launch_on_cuda,
            on_cuda({32, 32, 32}, 64, 0, a_by_rows, {200, 320, 660}),
            on_cuda({32, 64, 32}, 128, 0, usual, {370, 520, 910}),
            on_cuda({128, 64, 16}, 256, 2, nt, {680, 760, 1800}),
            on_cuda({64, 128, 16}, 128, 2, Forms::nn | Forms::tn, {620, 890, 1800}),
            on_cuda({64, 64, 16}, 128, 2, Forms::aligned | Forms::general, {400, 560, 700})>();
        constexpr auto vulkan = planned_matmul<P, launch_on_vulkan,
            with_scalars({16, 64, 32}, 128, 0, a_by_rows, {1090, 1270, 230}),
            with_scalars({64, 64, 16}, 0, 0, usual | Forms::general, {1070, 1300, 460})>();
        return variants(only_for<target::cuda>(cuda), only_for<target::vulkan>(vulkan));
    }

    // Vulkan's tensor cores take neither fp8 nor tf32. Three products of bf16 pay only where each element has many.
    static constexpr auto through_substitutes() {
        constexpr Option large = in_planes({128, 128, 64}, 128, nt, {900, 1250, 1980});
        using Q = typename P::template With<Substitute<T>>;
        if constexpr (is_tf32) {
            auto is_large = min(P::rows(), P::columns()) >= 384_c && P::depth() >= 128_c;
            return variants(widened_matmul<P>(is_large, planned_matmul<Q, launch_on_vulkan, large>()),
                for_f32<launch_on_vulkan>());
        } else {
            constexpr Option few = in_planes({32, 64, 128}, 128, nt, {630, 1010, 610});
            return widened_matmul<P>(always, planned_matmul<Q, launch_on_vulkan, few, large>());
        }
    }

    // One launch of these is quicker than two of tiles, unless it leaves most of the device idle for long.
    static constexpr auto for_few_rows() {
        auto is_short = P::depth() <= 1024_c;
        auto suits = [=](auto rows, auto columns_of_cube) {
            return P::rows() <= rows && (is_short || P::batches() * P::columns() >= columns_of_cube * device_cores);
        };
        constexpr auto on_cpus = for_speed(only_for<target::cpu>(
            gemv<P, false, 4>(P::rows() <= 16_c), gemv<P, true, 4>(P::rows() <= 16_c)));
        if constexpr (sizeof(T) == 1 || widens) {
            return on_cpus;
        } else {
            return variants(for_gpus(gemv<P, false, 1>(suits(1_c, 32_c)), gemv<P, true, 1>(suits(1_c, 8_c))), on_cpus);
        }
    }

    static constexpr auto for_vulkan() {
        // For a device without tensor cores.
        constexpr Tiling plain{{128, 128, 16}, {.resident = 2, .tensor_cores = false, .forms = a_by_rows}};
        if constexpr (is_tf32 || is_fp8_type<T>) {
            return through_substitutes();
        } else {
            constexpr auto rest = variants(for_planes<launch_on_vulkan>(),
                tiled_matmul<P, plain>(2_c * cubes<128, 128>() >= device_cores));
            if constexpr (is_half && !widens) {
                auto is_large = P::depth() >= 2048_c && cubes<128, 128>() >= 6_c * device_cores;
                return variants(whole_tile_matmul<P, false>(is_large), whole_tile_matmul<P, true>(is_large), rest);
            } else {
                return rest;
            }
        }
    }

    static constexpr auto for_anything() {
        constexpr Schedule on_gpus{.units = 256, .resident = 2, .tensor_cores = false, .forms = Forms::general};
        constexpr Schedule on_cpus{.tensor_cores = false};
        auto is_large = cubes<256, 256>() >= 2_c * device_cores && min(P::rows(), P::columns()) > 192_c;
        return wide_indices(for_gpus(tiled_matmul<P, {{64, 64, 16}, on_gpus}>(always)),
            only_for<target::cpu>(tiled_matmul<P, {{256, 256, 128}, on_cpus}>(is_large),
                tiled_matmul<P, {{64, 128, 64}, on_cpus}>(always)));
    }

    template <bool with_tma> static constexpr auto by_type() {
        using Steps = Rearranged<P>;
        if constexpr (has_tensor_cores) {
            constexpr auto portable = strided(for_few_rows(),
                only_for<target::cuda>(for_planes<launch_on_cuda>()),
                only_for<target::vulkan>(for_vulkan()));
            if constexpr (with_tma) {
                return variants(
                    only_for<target::hopper>(Steps::template aligned<true>(), Steps::template aligned<false>(), for_hopper()),
                    except_for<target::hopper>(portable));
            } else {
                return portable;
            }
        } else if constexpr (std::is_same_v<T, f32>) {
            return strided(for_few_rows(),
                only_for<target::cuda>(for_f32<launch_on_cuda>()),
                only_for<target::vulkan>(for_f32<launch_on_vulkan>()));
        } else {
            return for_f64();
        }
    }

    template <bool with_tma> static constexpr auto all() {
        return variants(Rearranged<P>::by_rows(), Rearranged<P>::stacked(), by_type<with_tma>(), for_anything());
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A launcher `(a, b, output, extra...)` that stores `epilogue(sum, row, column, batch, extra...)` for each sum of the
/// product. `T` is f16, bf16, f32, tf32, f64, i8, e4m3 or e5m2. With a rank of 3 the first axis is a batch, over which
/// an extent of 1 is broadcast. The epilogue may also run for places past the edges, where its result is dropped.
template <class T, int rank, class... Extra, class Epilogue = detail::blocks::RoundedSum<T>>
constexpr auto matmul(Epilogue = {}) {
    return detail::blocks::MatmulVariants<detail::blocks::Matmul<T, rank, Epilogue, Extra...>>::template all<true>();
}

/// The same without the variants that only Hopper has.
template <class T, int rank, class... Extra, class Epilogue = detail::blocks::RoundedSum<T>>
constexpr auto portable_matmul(Epilogue = {}) {
    return detail::blocks::MatmulVariants<detail::blocks::Matmul<T, rank, Epilogue, Extra...>>::template all<false>();
}

}  // namespace cubex::kernels
