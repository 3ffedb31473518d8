// The tilings of a matmul that each kind of device chooses among, by the type of its operands.
#pragma once
#include <cubex/kernels/matmul/planned.hpp>

namespace cubex::detail::blocks {

template <class P> struct MatmulTilings {
    using T = typename P::T;
    static constexpr bool is_half = sizeof(T) == 2;
    // Such a product is seldom one of a model's many small ones, so it is built with fewer tilings.
    static constexpr bool widens = !Int<T> && sizeof(T) < 4 && sizeof(typename P::Result) > 2;
    static constexpr int panel = 128 / sizeof(T);  // the depth whose rows fill a line of the cache
    static constexpr Forms nt = Forms::nt;
    static constexpr Forms a_by_rows = Forms::nn | nt;
    static constexpr Forms usual = a_by_rows | Forms::tn;
    static constexpr Forms ragged = Forms::ragged;  // only a tiling with this takes an output that is not aligned

    // With mma.sync or cooperative matrices.
    static constexpr Option in_planes(Sides sides, int units, Forms forms, Times times) {
        const int band = sides.rows > 64 ? 4 : 0;
        return {{sides, {.units = units, .band = band, .hopper = false, .tensor_cores = true, .forms = forms}}, times};
    }
    // With scalars, or for f64 with whatever the device has.
    static constexpr Option plainly(Sides sides, int units, int resident, Forms forms, Times times) {
        Schedule how{.units = units, .resident = resident, .hopper = false, .forms = forms};
        if (sizeof(T) < 8) how.tensor_cores = false;
        return {{sides, how}, times};
    }
    static constexpr Option any_strides = in_planes({64, 64, 32}, 256, Forms::general, {900, 1400, 1500});

    // wgmma takes other types than f16 and bf16 only with their rows along the depth. The sums of fp8 are added up
    // outside the tensor cores after each 128, and so take twice the registers.
    static constexpr auto for_hopper() {
        constexpr Forms most = is_half ? usual : nt;
        constexpr Forms all = is_half ? Forms::aligned : nt;
        constexpr Option few{{{16, 64, is_half ? 256 : 128}, {.stages = 8, .forms = most}, TileRows::turned},
            is_half ? Times{290, 290, 270} : Times{150, 150, 310}};
        constexpr Option medium{{{64, 128, panel}, {.stages = 8, .forms = most}},
            is_fp8_type<T> ? Times{270, 270, 560} : Times{170, 170, 610}};
        constexpr Option square{{{128, 128, panel}, {.cluster = 1, .forms = all | ragged}},
            is_fp8_type<T> ? Times{350, 350, 1330} : Times{320, 320, 1050}};
        constexpr Option tall{{{192, 128, panel}, {.cluster = 1, .forms = most}}, {450, 450, 1560}};
        constexpr Option large{{{128, 256, panel}, {.cluster = 2, .forms = widens ? most : all}}, {570, 570, 2370}};
        if constexpr (is_fp8_type<T>) {
            constexpr Option small{{{64, 64, 128}, {.resident = 2, .forms = nt}}, {130, 200, 390, 2}};
            return planned_matmul<P, Api::cuda, few, small, medium, square, any_strides>();
        } else if constexpr (Int<T>) {
            return planned_matmul<P, Api::cuda, few, medium, large, square, any_strides>();
        } else if constexpr (widens) {
            return planned_matmul<P, Api::cuda, medium, tall, large, square, any_strides>();
        } else if constexpr (is_half) {
            return planned_matmul<P, Api::cuda,
                in_planes({32, 32, 32}, 32, a_by_rows | ragged, {90, 470, 80}),
                few,
                Option{{{64, 16, 128}, {.resident = 2, .forms = usual}}, {190, 190, 180, 2}},
                Option{{{64, 64, 64}, {.resident = 3, .forms = a_by_rows}}, {120, 270, 190, 3}},
                Option{{{64, 64, 128}, {.stages = 6, .forms = usual}}, {250, 250, 420}},
                Option{{{64, 160, 64}, {.stages = 6, .forms = nt}}, {220, 220, 800}},
                Option{{{64, 256, 64}, {.units = 128, .stages = 5, .forms = nt}}, {300, 300, 1170}},
                Option{{{128, 160, 64}, {.cluster = 1, .forms = nt}}, {390, 390, 1480}},
                medium, tall, large, square, any_strides>();
        } else {
            return planned_matmul<P, Api::cuda,
                Option{{{64, 64, 64}, {.stages = 6, .forms = nt}}, {260, 260, 430}},
                medium, tall, large, square,
                in_planes({32, 64, 32}, 128, Forms::nn | Forms::tn | ragged, {250, 500, 500}),
                any_strides>();
        }
    }

    // On CUDA, a deep step of four planes leaves no registers for loading the output.
    template <Api api> static constexpr Option large_in_planes(Forms forms) {
        constexpr int depth = std::min(panel, 64);
        if (api == Api::cuda && !is_half) return in_planes({128, 128, depth}, 256, forms | ragged, {1070, 1070, 3020});
        if (api == Api::cuda && P::may_accumulate)
            return in_planes({128, 128, depth / 2}, 128, forms | ragged, {470, 700, 1700, 2});
        return in_planes({128, 128, depth}, 128, forms | ragged, {880, 1270, 1700, 2});
    }
    static constexpr Option few_in_planes(Forms forms) {
        Option few = in_planes({32, 64, std::min(2 * panel, 128)}, 128, forms | ragged, {610, 980, 590});
        // Left to itself, ptxas spills a few registers to fit in one more cube.
        few.tiling.how.resident = sizeof(T) == 1 ? 2 : 0;
        return few;
    }

    // Of any other device with tensor cores.
    template <Api api> static constexpr auto for_planes() {
        constexpr Option large = large_in_planes<api>(is_half ? Forms::aligned : a_by_rows);
        if constexpr (is_half && !widens) {
            return planned_matmul<P, api,
                in_planes({32, 32, 32}, 32, a_by_rows | ragged, {140, 700, 130}),
                in_planes({16, 64, 128}, 128, a_by_rows, {540, 920, 570}),
                few_in_planes(a_by_rows),
                in_planes({64, 64, 64}, 128, usual, {380, 830, 710}),
                in_planes({64, 64, 128}, 128, nt, {700, 1040, 1020}),
                in_planes({64, 128, 64}, 128, nt, {600, 1010, 1470}),
                in_planes({96, 128, 64}, 128, usual, {700, 1090, 1940, 2}),
                large, any_strides>();
        } else {
            return planned_matmul<P, api, few_in_planes(a_by_rows), large, any_strides>();
        }
    }

    // Of operands that were copied to lie along the depth.
    template <bool with_few_rows> static constexpr auto for_copies() {
        if constexpr (with_few_rows) {
            return planned_matmul<P, Api::vulkan, large_in_planes<Api::vulkan>(nt), few_in_planes(nt)>();
        } else {
            return planned_matmul<P, Api::vulkan, large_in_planes<Api::vulkan>(nt)>();
        }
    }

    template <Api api> static constexpr auto for_f32() {
        constexpr Option tiny = plainly({16, 16, 16}, 32, 0, a_by_rows, {70, 700, 30});
        constexpr Option few = plainly({16, 128, 32}, 128, 0, a_by_rows | ragged, {660, 790, 300});
        constexpr Option small = plainly({32, 64, 32}, 128, 0, usual, {510, 710, 220});
        constexpr Option medium = plainly({64, 128, 16}, 128, 3, Forms::aligned | ragged, {750, 1110, 80});
        constexpr Option general = plainly({64, 64, 16}, 256, 2, Forms::general, {600, 1100, 300});
        if constexpr (api == Api::vulkan) {
            return planned_matmul<P, api, tiny, few, small, medium, general>();
        } else {
            constexpr Option large = plainly({128, 128, 16}, 256, 2, usual, {1370, 1590, 30});
            return planned_matmul<P, api, tiny, few, small, large, medium, general>();
        }
    }

    template <Api api> static constexpr auto for_f64() {
        if constexpr (api == Api::vulkan) {
            return planned_matmul<P, api,
                plainly({16, 64, 32}, 128, 0, a_by_rows, {1090, 1270, 230}),
                plainly({64, 64, 16}, 0, 0, usual | Forms::general, {1070, 1300, 460})>();
        } else {
            return planned_matmul<P, api,
                plainly({32, 32, 32}, 64, 0, a_by_rows, {200, 320, 660}),
                plainly({32, 64, 32}, 128, 2, usual, {370, 520, 910}),
                plainly({128, 64, 16}, 256, 2, nt, {680, 760, 1800}),
                plainly({64, 128, 16}, 128, 2, Forms::nn | Forms::tn, {620, 890, 1800}),
                plainly({64, 64, 16}, 128, 2, Forms::aligned | Forms::general, {400, 560, 700})>();
        }
    }
};

}  // namespace cubex::detail::blocks
