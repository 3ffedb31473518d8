// Attention, forward.
#pragma once
#include <cubex/kernels/attention/aligned.hpp>
#include <cubex/kernels/attention/cache.hpp>
#include <cubex/kernels/attention/hopper.hpp>
#include <cubex/kernels/attention/portable.hpp>

namespace cubex::kernels {

/// A launcher `(query, key, value, output, scale, causal)` for `softmax(scale * query * key^T) * value`. The tensors
/// are [batch, head, position, size]. One whose rows are not neighbours, aligned to 16 bytes, goes through a copy.
/// Neighbouring heads of the query may share one of the key and the value. If it is causal, the last query sees every
/// key and each before it one fewer.
template <class T, int size> constexpr auto attention() {
    using namespace detail::blocks;
    using P = Attention<T, size>;
    constexpr auto for_anything = general(ScalarAttention<P>::make());
    if constexpr (sizeof(T) == 2) {
        return variants(aligned_attention<P>(),
            for_speed(CacheAttention<P>::make()),
            only_for<target::hopper>(strided(HopperAttention<P>::make())),
            except_for<target::hopper, target::cpu>(strided(FragmentAttention<P>::make())),
            for_anything);
    } else {
        return variants(aligned_attention<P>(), for_speed(CacheAttention<P>::make()), for_anything);
    }
}

}  // namespace cubex::kernels
