// Matrix products, and the rules that choose among their variants.
#pragma once
#include <cubex/kernels/matmul/gemv.hpp>
#include <cubex/kernels/matmul/rearranged.hpp>
#include <cubex/kernels/matmul/tiled.hpp>
#include <cubex/kernels/matmul/whole_tiles.hpp>

namespace cubex::detail::blocks {

template <class P> struct MatmulVariants {
    using T = typename P::T;
    static constexpr bool is_half = sizeof(T) == 2;
    static constexpr bool has_tensor_cores = sizeof(T) < 4 || std::is_same_v<typename P::Operand, tf32>;
    static constexpr int panel = 128 / sizeof(T);  // the depth whose rows fill a line of the cache
    static constexpr Forms a_by_rows = Forms::nn | Forms::nt;
    static constexpr auto always = lit<true>;

    template <int rows, int columns> static constexpr auto cubes() {
        return P::batches() * div_ceil(P::rows(), lit<rows>) * div_ceil(P::columns(), lit<columns>);
    }

    // wgmma takes other types than f16 and bf16 only with their rows along the depth. The sums of fp8 are added up
    // outside the tensor cores after each 128, and so take twice the registers.
    static constexpr auto for_hopper() {
        constexpr Schedule small{.stages = 8, .forms = is_half ? a_by_rows : Forms::nt};
        constexpr Schedule large{.cluster = 2, .forms = (is_half ? Forms::aligned : Forms::nt) | Forms::ragged};
        constexpr auto few = tiled_matmul<P, {16, 64, std::min(2 * panel, 128)}, small, true>(P::rows() <= 16_c);
        constexpr auto any = tiled_matmul<P, {128, is_fp8_type<T> ? 128 : 256, panel}, large>(always);
        if constexpr (is_half) {
            auto is_medium = 2_c * cubes<128, 256>() <= device_cores || P::columns() <= 128_c || P::rows() <= 64_c;
            return variants(few, tiled_matmul<P, {64, 128, panel}, small>(is_medium), any);
        } else {
            return variants(few, any);
        }
    }

    static constexpr auto for_few_rows() {
        constexpr auto in_fours = variants(gemv<P, false, 4>(P::rows() <= 16_c), gemv<P, true, 4>(P::rows() <= 16_c));
        if constexpr (sizeof(T) == 1) {
            return for_speed(in_fours);
        } else {
            return variants(for_gpus(gemv<P, false, 1>(P::rows() == 1_c), gemv<P, true, 1>(P::rows() == 1_c)),
                for_speed(in_fours));
        }
    }

    // With mma.sync or cooperative matrices.
    template <int units, int depth, Forms forms> static constexpr auto in_planes() {
        constexpr Schedule how{.units = units, .band = 4, .hopper = false, .tensor_cores = true, .forms = forms};
        return tiled_matmul<P, {128, 128, depth}, how>(always);
    }

    // `beside_tma` spares Hopper what only its own variants would take.
    template <bool beside_tma> static constexpr auto with_tensor_cores() {
        if constexpr (is_half && beside_tma) {
            return except_for<target::hopper>(with_tensor_cores<false>());
        } else if constexpr (is_half) {
            auto is_deep = P::depth() >= 2048_c;
            return variants(
                only_for<target::vulkan>(whole_tile_matmul<P, false>(is_deep), whole_tile_matmul<P, true>(is_deep)),
                in_planes<128, panel, Forms::aligned>());
        } else if constexpr (Int<T>) {
            return variants(only_for<target::cuda>(in_planes<256, 64, a_by_rows>()),
                only_for<target::vulkan>(in_planes<128, 64, a_by_rows>()));
        } else {
            return in_planes<256, std::min(panel, 64), a_by_rows>();
        }
    }

    static constexpr auto with_scalars() {
        constexpr Forms forms = has_tensor_cores ? a_by_rows : Forms::aligned;
        constexpr Schedule how{.resident = 2, .tensor_cores = false, .forms = forms};
        return tiled_matmul<P, {128, 128, 16}, how>(2_c * cubes<128, 128>() >= device_cores);
    }

    // With narrow loads.
    static constexpr auto with_tensor_cores_for_any_strides() {
        constexpr Schedule how{.units = 256, .hopper = false, .tensor_cores = true, .forms = Forms::general};
        return tiled_matmul<P, {64, 64, 32}, how>(always);
    }

    static constexpr auto for_anything() {
        constexpr Schedule on_gpus{.units = 256, .resident = 2, .tensor_cores = false, .forms = Forms::general};
        constexpr Schedule on_cpus{.tensor_cores = false};
        auto is_large = cubes<256, 256>() >= 2_c * device_cores && min(P::rows(), P::columns()) > 192_c;
        return wide_indices(for_gpus(tiled_matmul<P, {64, 64, 16}, on_gpus>(always)),
            only_for<target::cpu>(tiled_matmul<P, {256, 256, 128}, on_cpus>(is_large),
                tiled_matmul<P, {64, 128, 64}, on_cpus>(always)));
    }

    template <bool beside_tma> static constexpr auto portable() {
        if constexpr (has_tensor_cores) {
            return strided(for_few_rows(),
                for_gpus(with_tensor_cores<beside_tma>(), with_tensor_cores_for_any_strides()),
                only_for<target::vulkan>(with_scalars()),
                for_anything());
        } else if constexpr (std::is_same_v<T, f32>) {
            return strided(for_few_rows(), for_gpus(with_scalars()), for_anything());
        } else {
            constexpr Schedule how{.resident = 2, .forms = a_by_rows};
            return variants(for_gpus(tiled_matmul<P, {64, 64, 16}, how>(always)), for_anything());
        }
    }

    template <bool with_tma> static constexpr auto all() {
        using Steps = Rearranged<P>;
        if constexpr (with_tma && has_tensor_cores) {
            return variants(Steps::by_rows(),
                Steps::stacked(),
                only_for<target::hopper>(Steps::template aligned<true>(), Steps::template aligned<false>(),
                    for_hopper()),
                portable<true>());
        } else {
            return variants(Steps::by_rows(), Steps::stacked(), portable<false>());
        }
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
