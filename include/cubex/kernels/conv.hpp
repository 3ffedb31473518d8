// Images with channels last: convolution and the tilings that each target chooses among, pooling and resizing.
#pragma once
#include <cubex/kernels/conv/depthwise.hpp>
#include <cubex/kernels/conv/filter_gradient.hpp>
#include <cubex/kernels/conv/input_gradient.hpp>
#include <cubex/kernels/conv/planned.hpp>
#include <cubex/kernels/conv/pooling.hpp>
#include <cubex/kernels/conv/resize.hpp>

namespace cubex::detail::blocks {

template <class P> struct ConvVariants {
    static constexpr Forms either = Forms::nn | Forms::tn;  // of the filter
    static constexpr TileRows gathered = TileRows::gathered;
    static constexpr Schedule plain{
        .units = 256, .resident = 2, .hopper = false, .tensor_cores = false, .forms = Forms::general};

    static constexpr Option in_planes(Sides sides, int units, Times times) {
        Schedule how{.units = units, .hopper = false, .tensor_cores = true, .forms = either};
        // Left to itself, ptxas spills a few registers to fit in one more cube.
        how.resident = sides.columns == 64 ? 2 : 0;
        return {{sides, how, gathered}, times};
    }
    static constexpr Option any_strides{
        {{64, 64, 32}, {.hopper = false, .tensor_cores = true, .forms = Forms::general}, TileRows::elements},
        {1500, 2500, 1500}};

    static constexpr auto for_hopper() {
        constexpr Forms beside_rows = Forms::nn | Forms::nt;
        return planned_conv<P, Api::cuda,
            Option{{{64, 256, 64}, {.units = 128, .stages = 5, .forms = beside_rows}}, {300, 300, 1700}},
            Option{{{128, 128, 64}, {.units = 128, .resident = 2, .forms = beside_rows}}, {330, 460, 990, 2}},
            Option{{{64, 160, 64}, {.resident = 2, .forms = Forms::nt}}, {230, 470, 1500, 2}},
            Option{{{128, 160, 64}, {.cluster = 1, .forms = Forms::tn}, gathered}, {550, 560, 1610}},
            Option{{{128, 256, 64}, {.cluster = 1, .forms = either}, gathered}, {650, 650, 2500}},
            Option{{{64, 128, 64}, {.resident = 2, .forms = either}, gathered}, {220, 300, 680, 2}},
            Option{{{128, 64, 64}, {.units = 128, .resident = 2, .forms = either}, gathered}, {300, 390, 840, 2}},
            Option{{{64, 64, 64}, {.resident = 2, .forms = either}, gathered}, {190, 250, 520, 2}},
            in_planes({128, 32, 32}, 128, {170, 210, 170}),
            in_planes({128, 16, 16}, 128, {120, 170, 70}),
            any_strides>();
    }

    template <Api api> static constexpr auto for_planes() {
        return planned_conv<P, api,
            in_planes({128, 128, 64}, api == Api::vulkan ? 128 : 256, {1090, 1860, 1960, 2}),
            in_planes({96, 128, 64}, api == Api::vulkan ? 128 : 256, {870, 1550, 1900, 2}),
            in_planes({128, 64, 64}, 0, {630, 1040, 1850}),
            in_planes({64, 64, 64}, 0, {430, 720, 1310}),
            in_planes({128, 32, 32}, 0, {300, 480, 900}),
            in_planes({128, 16, 16}, 0, {180, 330, 320}),
            any_strides>();
    }

    template <Api api> static constexpr auto for_f32() {
        constexpr bool is_vulkan = api == Api::vulkan;
        return planned_conv<P, api,
            Option{{{128, 64, is_vulkan ? 8 : 16}, {.resident = 3, .hopper = false, .forms = either}, gathered},
                is_vulkan ? Times{420, 660, 130} : Times{780, 1070, 60}},
            Option{{{64, 32, 16}, {.units = 128, .hopper = false, .forms = either}, gathered},
                {300, is_vulkan ? 800 : 410, 40}},
            Option{{{64, 64, 16}, plain, TileRows::elements}, {1000, 1500, 300}}>();
    }

    static constexpr auto for_anything() {
        using G = Grouped<P>;
        constexpr auto kernels = variants(for_gpus(tiled_conv<P, {{64, 64, 16}, plain, TileRows::elements}>(lit<true>)),
            only_for<target::cpu>(tiled_conv<P, {{128, 64, 32}, {}, gathered}>(G::channels() >= 16_c),
                tiled_conv<P, {{128, 64, 32}, {}, TileRows::elements}>(lit<true>)));
        return wide_indices(steps(P::taking([=] { return G::call(kernels); })));
    }

    static constexpr auto all() {
        constexpr auto first = variants(for_speed(depthwise_conv<P, 1>()),
            for_gpus(depthwise_conv<P, 4>(), depthwise_conv<P, 8>(), unfolded_conv<P>()));
        if constexpr (sizeof(typename P::T) == 2) {
            return variants(first,
                only_for<target::hopper>(flattened_conv<P>(), for_hopper()),
                except_for<target::hopper>(only_for<target::cuda>(for_planes<Api::cuda>())),
                only_for<target::vulkan>(for_planes<Api::vulkan>()),
                for_anything());
        } else {
            return variants(first,
                only_for<target::cuda>(for_f32<Api::cuda>()),
                only_for<target::vulkan>(for_f32<Api::vulkan>()),
                for_anything());
        }
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// 2D convolution of f16, bf16 or f32, which stores a fused `epilogue(sum, pixel, feature, extra...)`. Its launcher
/// takes `(input, filter, output, stride, padding, dilation, extra...)`.
///
/// The input and the output are NHWC, `[image, y, x, channel]`, and the filter is `[y, x, channel, feature]`. A filter
/// with fewer channels than the input makes a grouped or depthwise convolution. The epilogue may also run for places
/// past the edges, where its result is dropped.
template <class T, class... Extra, class Epilogue = detail::blocks::RoundedSum<T>>
constexpr auto conv2d(Epilogue = {}) {
    using namespace detail::blocks;
    static_assert(Float<T> && sizeof(T) <= 4, "cubex: conv2d takes f16, bf16 or f32");
    using P = Convolution<T, Epilogue, Extra...>;
    return steps(P::taking([] {
        return expects_sides(P::input, P::filter, P::output,
            P::call(ConvVariants<P>::all(), P::input, P::filter, P::output, P::stride, P::padding, P::dilation));
    }));
}

/// The gradient of `conv2d` with respect to its input (dgrad). Its launcher takes `(output_gradient, filter,
/// input_gradient, stride, padding, dilation)`.
template <class T> constexpr auto conv2d_backward_input() {
    using namespace detail::blocks;
    static_assert(Float<T> && sizeof(T) <= 4, "cubex: conv2d_backward_input takes f16, bf16 or f32");
    return conv_input_gradient<T>(ConvVariants<Convolution<T, RoundedSum<T>>>::all());
}

/// The gradient of `conv2d` with respect to its filter (wgrad), in elements of `G`. Its launcher takes `(input,
/// output_gradient, filter_gradient, stride, padding, dilation)`.
template <class T, class G = T> constexpr auto conv2d_backward_filter() {
    static_assert(Float<T> && sizeof(T) <= 4, "cubex: conv2d_backward_filter takes f16, bf16 or f32");
    return detail::blocks::FilterGradient<T, G>::make();
}

}  // namespace cubex::kernels
