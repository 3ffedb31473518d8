// Attention, forward.
#pragma once
#include <cubex/kernels/attention/aligned.hpp>
#include <cubex/kernels/attention/cache.hpp>
#include <cubex/kernels/attention/hopper.hpp>
#include <cubex/kernels/attention/tiled.hpp>

namespace cubex::kernels {

/// A launcher `(query, key, value, output, scale, causal)` for `softmax(scale * query * key^T) * value`. The tensors
/// are [batch, head, position, size]. One whose rows are not neighbours, aligned to 16 bytes, goes through a copy.
/// Neighbouring heads of the query may share one of the key and the value. If it is causal, the last query sees every
/// key and each before it one fewer.
template <class T, int size> constexpr auto attention() {
    using namespace detail::blocks;
    using P = Attention<T, size>;
    constexpr auto first = variants(aligned_attention<P>(), for_speed(CacheAttention<P>::make()));
    // Left to itself, ptxas spills a few registers to fit in one more cube.
    constexpr int cubes_of_f32 = size == 64 ? 3 : 0;
    constexpr int cubes = sizeof(T) == 2 ? 1 : cubes_of_f32;
    constexpr Schedule plain{.units = 128, .resident = cubes, .tensor_cores = false, .forms = Forms::nn};
    constexpr auto last = wide_indices(for_gpus(tiled_attention<P, 32, 32, plain>()),
        only_for<target::cpu>(tiled_attention<P, 64, 64, Schedule{}>()));
    if constexpr (sizeof(T) == 2) {
        constexpr Schedule how{.hopper = false, .tensor_cores = true, .forms = Forms::nn};
        return variants(first,
            only_for<target::hopper>(strided(HopperAttention<P>::make())),
            except_for<target::hopper>(only_for<target::cuda>(tiled_attention<P, 128, 64, how>())),
            only_for<target::vulkan>(tiled_attention<P, 64, 64, how>()),
            last);
    } else {
        return variants(first, last);
    }
}

}  // namespace cubex::kernels
