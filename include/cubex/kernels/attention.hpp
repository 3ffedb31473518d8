// Attention, forward, and the tilings that each target chooses among.
#pragma once
#include <cubex/kernels/attention/aligned.hpp>
#include <cubex/kernels/attention/cache.hpp>
#include <cubex/kernels/attention/paged.hpp>
#include <cubex/kernels/attention/planned.hpp>
#include <cubex/kernels/attention/tokens.hpp>

namespace cubex::detail::blocks {

template <class P> struct AttentionVariants {
    static constexpr int size = P::size;
    static constexpr TileRows plain = TileRows::plain;
    static constexpr TileRows gathered = TileRows::gathered;

    static constexpr Option in_groups(int rows, int keys, TileRows kind, int resident, Times times) {
        return {{{rows, keys, 0}, {.resident = resident, .forms = Forms::nn}, kind}, times};
    }
    static constexpr Option in_planes(int rows, int keys, TileRows kind, int units, Times times) {
        const int stages = units == 32 ? 3 : 0;
        const Schedule how{.units = units, .stages = stages, .hopper = false, .tensor_cores = true, .forms = Forms::nn};
        return {{{rows, keys, 0}, how, kind}, times};
    }

    // For decoding. A cube of one plane needs no barrier, but has too few registers for the widest heads.
    static constexpr Option decoding = size == 64    ? in_planes(16, 32, gathered, 32, {110, 480, 300})
                                       : size == 128 ? in_planes(16, 32, gathered, 32, {200, 750, 1300})
                                                     : in_planes(16, 32, gathered, 64, {600, 1200, 2500});

    static constexpr auto for_hopper() {
        if constexpr (size == 64) {
            return planned_attention<P, Api::cuda,
                Option{by_hand<P>, {1440, 1440, 2170}},
                in_groups(64, 128, plain, 2, {590, 740, 680}),
                in_groups(64, 64, plain, 3, {330, 430, 470}),
                in_groups(64, 64, gathered, 2, {430, 620, 870}),
                decoding>();
        } else if constexpr (size == 128) {
            return planned_attention<P, Api::cuda,
                Option{by_hand<P>, {1310, 1390, 2380}},
                in_groups(64, 64, plain, 2, {480, 600, 960}),
                in_groups(64, 64, gathered, 2, {570, 780, 1480}),
                decoding>();
        } else {
            return planned_attention<P, Api::cuda,
                in_groups(128, 64, plain, 0, {1500, 1500, 2500}),
                in_groups(64, 64, gathered, 0, {1000, 1000, 2650}),
                decoding>();
        }
    }

    static constexpr auto for_cuda() {
        if constexpr (size == 256) {
            return planned_attention<P, Api::cuda, in_planes(64, 32, plain, 0, {800, 950, 1500}), decoding>();
        } else {
            return planned_attention<P, Api::cuda,
                in_planes(128, 64, plain, 0, {1500, 1700, 2500}),
                in_planes(64, 64, gathered, 128, {900, 1020, 1680}),
                decoding>();
        }
    }

    static constexpr auto for_vulkan() {
        if constexpr (size == 64) {
            return planned_attention<P, Api::vulkan,
                in_planes(128, 64, plain, 128, {1630, 2300, 3260}),
                in_planes(16, 128, gathered, 128, {1400, 2590, 1400}),
                in_planes(64, 64, gathered, 0, {1050, 1780, 1580}),
                in_planes(16, 32, gathered, 32, {400, 1970, 300})>();
        } else if constexpr (size == 128) {
            return planned_attention<P, Api::vulkan,
                in_planes(64, 64, plain, 0, {1350, 2500, 2970}),
                in_planes(16, 64, gathered, 128, {1150, 1860, 1510}),
                in_planes(16, 128, gathered, 128, {1720, 2590, 2910}),
                in_planes(64, 64, gathered, 0, {1540, 2500, 2680}),
                in_planes(16, 32, gathered, 32, {630, 2510, 1150})>();
        } else {
            return planned_attention<P, Api::vulkan,
                in_planes(16, 64, gathered, 128, {1620, 2560, 2810}),
                in_planes(64, 32, gathered, 0, {1990, 2330, 2760}),
                in_planes(16, 16, gathered, 32, {700, 3650, 6600})>();
        }
    }

    static constexpr auto without_tensor_cores() {
        // Left to itself, ptxas spills a few registers to fit in one more cube.
        constexpr int cubes = sizeof(typename P::T) == 4 && size == 64 ? 3 : 1;
        constexpr int side = size == 256 ? 16 : 32;
        constexpr Schedule how{.units = 128, .resident = cubes, .tensor_cores = false, .forms = Forms::nn};
        constexpr auto last = wide_indices(for_gpus(tiled_attention<P, {{side, side, 0}, how}>(lit<true>)),
            only_for<target::cpu>(tiled_attention<P, {{2 * side, 2 * side, 0}}>(lit<true>)));
        if constexpr (size == 256) {
            return last;
        } else if constexpr (sizeof(typename P::T) == 2) {
            return variants(except_for<target::hopper>(for_speed(CacheAttention<P>::make())), last);
        } else {
            return variants(for_speed(CacheAttention<P>::make()), last);
        }
    }

    static constexpr auto all() {
        if constexpr (sizeof(typename P::T) == 2) {
            return variants(aligned_attention<P>(),
                only_for<target::hopper>(for_hopper()),
                except_for<target::hopper>(only_for<target::cuda>(for_cuda())),
                only_for<target::vulkan>(for_vulkan()),
                without_tensor_cores());
        } else {
            return variants(aligned_attention<P>(), without_tensor_cores());
        }
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// Fused attention (FlashAttention), `softmax(scale * query * key^T) * value`. Its launcher takes
/// `(query, key, value, output, scale, causal)`.
///
/// The tensors are `[batch, head, position, size]`, and one whose rows are not contiguous and aligned to 16 bytes goes
/// through a copy. Neighbouring heads of the query may share one of the key and the value (GQA, MQA). If it is causal,
/// the last query sees every key and each before it one fewer. It takes every head size that is a multiple of 8 in the
/// range that has `size`: up to 64, 72 to 128, or 136 to 256.
template <class T, int size> constexpr auto attention() {
    static_assert(Float<T> && sizeof(T) <= 4 && size > 0 && size <= 256 && size % 8 == 0,
        "cubex: attention takes f16, bf16 or f32, and heads of a multiple of 8 up to 256");
    constexpr int width = size <= 64 ? 64 : (size <= 128 ? 128 : 256);
    return detail::blocks::AttentionVariants<detail::blocks::Attention<T, width>>::all();
}

}  // namespace cubex::kernels
