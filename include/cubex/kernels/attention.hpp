// Attention, forward.
#pragma once
#include <cubex/kernels/detail/attention_cache.hpp>
#include <cubex/kernels/detail/attention_hopper.hpp>
#include <cubex/kernels/detail/attention_portable.hpp>

namespace cubex::kernels {

/// A launcher `(query, key, value, output, scale, causal)` for `softmax(scale * query * key^T) * value`. The tensors
/// are [batch, head, position, size], in rows of neighbours that are aligned to 16 bytes. Neighbouring heads of the
/// query may share one of the key and the value. If it is causal, the last query sees every key and each before it one
/// fewer.
template <class T, int size> constexpr auto attention() {
    using namespace detail::blocks;
    using P = Attention<T, size>;
    constexpr auto for_anything = general(ScalarAttention<P>::make());
    if constexpr (sizeof(T) == 2) {
        return variants(CacheAttention<P>::make(),
                        only_for<target::hopper>(strided(HopperAttention<P>::make())),
                        for_gpus(strided(FragmentAttention<P>::make())),
                        for_anything);
    } else {
        return variants(CacheAttention<P>::make(), for_anything);
    }
}

}  // namespace cubex::kernels
