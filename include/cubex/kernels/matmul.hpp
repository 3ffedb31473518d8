// Matrix products, and the rules that choose among their variants.
#pragma once
#include <cubex/kernels/matmul/hopper.hpp>
#include <cubex/kernels/matmul/portable.hpp>
#include <cubex/kernels/matmul/rearranged.hpp>

namespace cubex::detail::blocks {

inline constexpr auto with_a_by_rows = values<Layouts{false, false}, along_depth>;
inline constexpr auto in_any_layout =
    values<Layouts{false, false}, along_depth, Layouts{true, false}, Layouts{true, true}>;

template <class P> struct MatmulVariants {
    using Operand = typename P::Operand;
    using T = typename P::T;
    static constexpr bool is_half = sizeof(T) == 2;
    static constexpr bool has_fragments = sizeof(T) < 4 || std::is_same_v<Operand, tf32>;
    static constexpr auto always = lit<true>;

    template <int rows, int columns> static constexpr auto tiles() {
        return P::batches() * div_ceil(P::rows(), lit<rows>) * div_ceil(P::columns(), lit<columns>);
    }

    static constexpr auto for_hopper() {
        constexpr HopperTiling skinny{.groups = 1, .columns = 64, .stages = 12, .loaded_rows = 16};
        constexpr HopperTiling medium{1, 128, 8};
        constexpr HopperTiling large = is_fp8_type<T> ? HopperTiling{2, 128, 6, 2} : HopperTiling{2, 256, 4, 2};
        auto is_skinny = P::rows() <= 16_c;
        auto is_medium = 2_c * tiles<128, 256>() <= device_cores || P::columns() <= 128_c || P::rows() <= 64_c;
        auto large_in = [=]<Layouts layouts> {
            return variants(hopper_matmul<P, large, layouts>(always),
                hopper_matmul<P, large, layouts, true>(P::rows() > 16_c));
        };
        if constexpr (is_half) {
            return variants(
                variants(with_a_by_rows, [=]<Layouts layouts> { return hopper_matmul<P, skinny, layouts>(is_skinny); }),
                variants(with_a_by_rows, [=]<Layouts layouts> { return hopper_matmul<P, medium, layouts>(is_medium); }),
                variants(in_any_layout, large_in));
        } else {
            return variants(hopper_matmul<P, skinny, along_depth>(is_skinny), variants(values<along_depth>, large_in));
        }
    }

    static constexpr auto for_few_rows() {
        constexpr auto in_fours = variants(values<false, true>, []<bool by_columns> {
            return skinny_matmul<P, by_columns>(P::rows() <= 16_c);
        });
        if constexpr (sizeof(T) == 1) {
            return for_speed(in_fours);
        } else {
            constexpr auto one = variants(values<false, true>, []<bool by_columns> {
                return skinny_matmul<P, by_columns, 1>(P::rows() == 1_c);
            });
            return variants(for_gpus(one), for_speed(in_fours));
        }
    }

    // In the 48 KiB that Vulkan has, with CUDA first trying 192 and 96. `beside_tma` spares Hopper those that take only
    // what its own variants do.
    template <bool beside_tma> static constexpr auto with_fragments() {
        constexpr int depth = std::max<int>(64 / sizeof(T), 32);
        constexpr auto lines = [=]<Layouts layouts> {
            return staged_matmul<P, FragmentCore<Operand, {128, 128, is_half ? 2 : 4, 2}, layouts>, {depth, 2, true}>(
                always);
        };
        constexpr auto scalars = staged_matmul<P, FragmentCore<Operand, {64, 64, 4, 2}, {}>, {depth, 2, false}>(always);
        if constexpr (is_half) {
            constexpr auto large = []<Layouts layouts> {
                return variants(
                    staged_matmul<P, FragmentCore<Operand, {256, 128, 4, 2}, layouts>, {128, 2, true, 1, true}>(
                        tiles<256, 128>() >= device_cores),
                    staged_matmul<P, FragmentCore<Operand, {128, 128, 2, 2}, layouts>, {64, 3, true, 2, true}>(always));
            };
            constexpr auto whole = []<Layouts layouts> {
                return whole_tile_matmul<P, FragmentCore<Operand, {128, 128, 2, 2}, layouts>, 64>();
            };
            constexpr auto aligned = variants(only_for<target::cuda>(variants(with_a_by_rows, large)),
                only_for<target::vulkan>(variants(with_a_by_rows, whole)),
                variants(in_any_layout, lines));
            if constexpr (beside_tma) {
                return variants(except_for<target::hopper>(aligned), wide_indices(scalars));
            } else {
                return variants(aligned, wide_indices(scalars));
            }
        } else {
            return variants(variants(with_a_by_rows, lines), wide_indices(scalars));
        }
    }

    static constexpr auto with_lines_of_f32() {
        return variants(in_any_layout, []<Layouts layouts> {
            return staged_matmul<P, ScalarCore<T, {128, 128, 16, 16}, layouts, 4>, {16, 2, true, 2}>(
                2_c * tiles<128, 128>() >= device_cores);
        });
    }

    static constexpr auto for_anything() {
        return wide_indices(
            staged_matmul<P, ScalarCore<T, {64, 64, 16, 16}, {}, 1>, {sizeof(T) == 8 ? 8 : 16, 2, false}>(always));
    }

    template <bool beside_tma> static constexpr auto portable() {
        if constexpr (has_fragments) {
            return strided(for_few_rows(), for_gpus(with_fragments<beside_tma>()), for_anything());
        } else if constexpr (std::is_same_v<T, f32>) {
            return strided(for_few_rows(), for_gpus(with_lines_of_f32()), for_anything());
        } else {
            return strided(for_anything());
        }
    }

    template <bool with_tma> static constexpr auto all() {
        using Steps = Rearranged<P>;
        if constexpr (with_tma && has_fragments) {
            return variants(Steps::by_rows(),
                Steps::stacked(),
                only_for<target::hopper>(Steps::template aligned<true>(),
                    Steps::template aligned<false>(),
                    strided(for_hopper())),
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
