// Convolution in two dimensions, forward, with channels last.
#pragma once
#include <cubex/kernels/conv/tiled.hpp>

namespace cubex::detail::blocks {

// The first variants need whole lines of channels, and the later ones gather each element alone.
template <class P> constexpr auto conv_variants() {
    constexpr Forms either = Forms::nn | Forms::tn;  // of the filter
    constexpr auto small = P::is_small();
    constexpr Schedule plain{.units = 256, .tensor_cores = false, .forms = Forms::general};
    constexpr auto for_anything = wide_indices(for_gpus(tiled_conv<P, {64, 64, 16}, plain, true>(lit<true>)),
        only_for<target::cpu>(tiled_conv<P, {128, 64, 32}, Schedule{}>(P::channels() >= 16_c),
            tiled_conv<P, {128, 64, 32}, Schedule{}, true>(lit<true>)));
    if constexpr (sizeof(typename P::T) == 2) {
        constexpr Schedule narrow{.units = 128, .resident = 2, .forms = either};
        constexpr Schedule any_strides{.hopper = false, .tensor_cores = true, .forms = Forms::general};
        constexpr Schedule how{.resident = 2, .hopper = false, .tensor_cores = true, .forms = either};
        return variants(
            only_for<target::hopper>(
                tiled_conv<P, {128, 256, 64}, {.cluster = 1, .forms = either}>(small && P::features() > 128_c),
                tiled_conv<P, {128, 128, 64}, {.forms = either}>(small && P::features() > 64_c),
                tiled_conv<P, {128, 64, 64}, narrow>(small && P::channels() > 32_c),
                tiled_conv<P, {128, 64, 32}, narrow>(small)),
            only_for<target::vulkan>(tiled_conv<P, {128, 64, 64}, how>(small && P::channels() % 64_c == 0_c)),
            except_for<target::hopper, target::cpu>(tiled_conv<P, {128, 64, 32}, how>(small && P::channels() > 16_c),
                tiled_conv<P, {128, 64, 16}, how>(small)),
            for_gpus(tiled_conv<P, {64, 64, 32}, any_strides, true>(small)),
            for_anything);
    } else {
        return variants(only_for<target::cuda>(tiled_conv<P, {128, 64, 16}, {.resident = 3, .forms = either}>(small)),
            only_for<target::vulkan>(tiled_conv<P, {128, 64, 8}, {.forms = either}>(small)),
            for_gpus(tiled_conv<P, {64, 64, 16}, plain, true>(small)),
            for_anything);
    }
}

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A launcher `(input, filter, output, stride, padding, dilation, extra...)` that stores `epilogue(sum, pixel, feature,
/// extra...)`. The input and the output are [image, y, x, channel], and the filter is [y, x, channel, feature], of f16,
/// bf16 or f32. As in `matmul`, the epilogue may also run for places past the edges.
template <class T, class... Extra, class Epilogue = detail::blocks::RoundedSum<T>>
constexpr auto conv2d(Epilogue = {}) {
    using namespace detail::blocks;
    static_assert(Float<T> && sizeof(T) <= 4, "cubex: conv2d takes f16, bf16 or f32");
    return conv_variants<Convolution<T, Epilogue, Extra...>>();
}

}  // namespace cubex::kernels
