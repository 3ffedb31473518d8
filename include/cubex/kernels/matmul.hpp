// Matrix products, and the order of their variants.
#pragma once
#include <cubex/kernels/matmul/copied.hpp>
#include <cubex/kernels/matmul/gemv.hpp>
#include <cubex/kernels/matmul/grouped.hpp>
#include <cubex/kernels/matmul/rearranged.hpp>
#include <cubex/kernels/matmul/scaled.hpp>
#include <cubex/kernels/matmul/thin.hpp>
#include <cubex/kernels/matmul/tilings.hpp>
#include <cubex/kernels/matmul/whole_tiles.hpp>
#include <cubex/kernels/weights/product.hpp>

namespace cubex::detail::blocks {

template <class P> struct MatmulVariants {
    using T = typename P::T;
    using Tilings = MatmulTilings<P>;
    static constexpr bool is_tf32 = std::is_same_v<typename P::Operand, tf32>;
    static constexpr auto always = lit<true>;

    template <int rows, int columns> static constexpr auto cubes() {
        return P::batches() * div_ceil(P::rows(), lit<rows>) * div_ceil(P::columns(), lit<columns>);
    }

    // One launch of these is quicker than two of tiles, unless it leaves most of the device idle for long.
    static constexpr auto for_few_rows() {
        auto suits = [](auto columns_of_cube) {
            auto fills_device = P::batches() * P::columns() >= columns_of_cube * device_cores;
            return P::rows() == 1_c && (P::depth() <= 1024_c || fills_device);
        };
        constexpr auto on_cpus =
            for_speed(only_for<target::cpu>(gemv<P, false, 4>(P::rows() <= 16_c), gemv<P, true, 4>(P::rows() <= 16_c)));
        if constexpr (sizeof(T) == 1 || Tilings::widens) {
            return on_cpus;
        } else {
            return variants(for_gpus(gemv<P, false, 1>(suits(32_c)), gemv<P, true, 1>(suits(8_c))), on_cpus);
        }
    }

    // Vulkan's tensor cores take neither fp8 nor tf32. Three products of bf16 pay only where each element has many.
    static constexpr auto for_vulkan() {
        if constexpr (is_tf32) {
            constexpr auto in_bf16 = MatmulTilings<typename P::template With<bf16>>::template for_copies<false>();
            auto is_large = min(P::rows(), P::columns()) >= 384_c && P::depth() >= 128_c;
            return variants(matmul_of_copies<P, bf16>(is_large, in_bf16), Tilings::template for_f32<Api::vulkan>());
        } else if constexpr (is_fp8_type<T>) {
            constexpr auto in_f16 = MatmulTilings<typename P::template With<f16>>::template for_copies<true>();
            return variants(gemv<P, true, 4>(P::rows() <= 4_c), matmul_of_copies<P, f16>(always, in_f16));
        } else {
            constexpr Schedule with_scalars{.resident = 2, .tensor_cores = false, .forms = Tilings::a_by_rows};
            constexpr auto in_tiles = variants(Tilings::template for_planes<Api::vulkan>(),
                tiled_matmul<P, {{128, 128, 16}, with_scalars}>(2_c * cubes<128, 128>() >= device_cores));
            if constexpr (sizeof(T) == 2 && !Tilings::widens) {
                auto is_thin = min(P::rows(), P::columns()) <= 32_c && P::depth() >= 512_c && P::depth() <= 4096_c &&
                               cubes<16, 16>() * max(P::depth(), 2048_c) <= 8192_c * device_cores;
                auto is_large = P::depth() >= 2048_c && cubes<128, 128>() >= 6_c * device_cores;
                return variants(thin_matmul<P>(is_thin),
                    for_speed(whole_tile_matmul<P, false>(is_large), whole_tile_matmul<P, true>(is_large)),
                    in_tiles);
            } else {
                return in_tiles;
            }
        }
    }

    static constexpr auto portable() {
        if constexpr (std::is_same_v<T, f64>) {
            return variants(only_for<target::cuda>(Tilings::template for_f64<Api::cuda>()),
                only_for<target::vulkan>(Tilings::template for_f64<Api::vulkan>()));
        } else if constexpr (std::is_same_v<typename P::Operand, f32>) {
            return strided(for_few_rows(), for_gpus(padded_matmul<P>()),
                only_for<target::cuda>(Tilings::template for_f32<Api::cuda>()),
                only_for<target::vulkan>(Tilings::template for_f32<Api::vulkan>()));
        } else {
            return strided(for_few_rows(), for_gpus(padded_matmul<P>()),
                only_for<target::cuda>(Tilings::template for_planes<Api::cuda>()),
                only_for<target::vulkan>(for_vulkan()));
        }
    }

    static constexpr auto for_anything() {
        constexpr Schedule on_gpus{.units = 256, .resident = 2, .tensor_cores = false, .forms = Forms::general};
        constexpr Schedule on_cpus{.tensor_cores = false};
        auto is_large = cubes<256, 256>() >= 2_c * device_cores && min(P::rows(), P::columns()) > 192_c &&
                        cubes<256, 256>() * 7_c <= cubes<64, 128>();  // or too much of its tiles would be padding
        return wide_indices(for_gpus(tiled_matmul<P, {{64, 64, 16}, on_gpus}>(always)),
            only_for<target::cpu>(tiled_matmul<P, {{256, 256, 128}, on_cpus}>(is_large),
                tiled_matmul<P, {{64, 128, 64}, on_cpus}>(always)));
    }

    template <bool with_tma> static constexpr auto all() {
        using Steps = Rearranged<P>;
        if constexpr (with_tma && (sizeof(T) < 4 || is_tf32)) {
            return variants(Steps::by_rows(), Steps::stacked(),
                only_for<target::hopper>(Steps::template aligned<true>(), Steps::template aligned<false>(),
                    Tilings::for_hopper()),
                except_for<target::hopper>(portable()),
                for_anything());
        } else {
            return variants(Steps::by_rows(), Steps::stacked(), portable(), for_anything());
        }
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// Matrix multiplication (GEMM), which stores a fused `epilogue(sum, row, column, batch, extra...)`. Its launcher takes
/// `(a, b, output, extra...)`.
///
/// `T` is f16, bf16, f32, tf32, f64, i8, e4m3 or e5m2. With a rank of 3 the first axis is a batch, over which an extent
/// of 1 is broadcast. The epilogue may also run for places past the edges, where its result is dropped.
template <class T, int rank, class... Extra, class Epilogue = detail::blocks::RoundedSum<T>>
constexpr auto matmul(Epilogue = {}) {
    return detail::blocks::MatmulVariants<detail::blocks::Matmul<T, rank, Epilogue, Extra...>>::template all<true>();
}

/// The GEMM of `matmul` without its variants for Hopper (TMA and wgmma). Its launcher takes `(a, b, output, extra...)`.
template <class T, int rank, class... Extra, class Epilogue = detail::blocks::RoundedSum<T>>
constexpr auto portable_matmul(Epilogue = {}) {
    return detail::blocks::MatmulVariants<detail::blocks::Matmul<T, rank, Epilogue, Extra...>>::template all<false>();
}

}  // namespace cubex::kernels
