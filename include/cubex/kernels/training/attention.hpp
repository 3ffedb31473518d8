// Attention in training: a forward pass that leaves what the backward pass needs, and that pass.
#pragma once
#include <cubex/kernels/attention/forward.hpp>
#include <cubex/kernels/attention/hopper_backward.hpp>

namespace cubex::kernels {

/// The forward pass of attention (FlashAttention) for training, for heads of up to a `size` of 64, 128 or 256. Its
/// launcher takes `(query, key, value, output, log_sums, query_offsets, key_offsets, scale, causal, window, soft_cap,
/// extra...)`.
///
/// The tensors are `[batch, head, position, size]`, and `log_sums` gets each query's log-sum-exp. The optional offsets
/// make a ragged (varlen) batch: one batch, whose positions are those of several sequences. The `fn`s are those of
/// `paged_attention`.
template <class T, int size, class... Extra, class Score = detail::blocks::Same, class Mask = detail::blocks::NoMask>
constexpr auto attention_forward(Score = {}, Mask = {}) {
    using namespace detail::blocks;
    static_assert(Float<T> && sizeof(T) <= 4 && (size == 64 || size == 128 || size == 256),
        "cubex: attention_forward takes f16, bf16 or f32, and heads of up to 64, 128 or 256");
    return AttentionForward<TrainedAttention<T, size, Score, Mask, Extra...>>::make();
}

/// The backward pass of `attention_forward`, given its `fn`s. Its launcher takes `(query, key, value, output, log_sums,
/// output_gradient, query_gradient, key_gradient, value_gradient, query_offsets, key_offsets, scale, causal, window,
/// soft_cap, extra...)`. `score` is differentiated automatically, and an extra parameter may be `Learned`.
template <class T, int size, class... Extra, class Score = detail::blocks::Same, class Mask = detail::blocks::NoMask>
constexpr auto attention_backward(Score = {}, Mask = {}) {
    using namespace detail::blocks;
    static_assert(Float<T> && sizeof(T) <= 4 && (size == 64 || size == 128 || size == 256),
        "cubex: attention_backward takes f16, bf16 or f32, and heads of up to 64, 128 or 256");
    using P = AttentionBackward<TrainedAttention<T, size, Score, Mask, Extra...>>;
    if constexpr (sizeof(T) == 2 && size <= 128 && !P::has_score && !P::has_mask) {
        return variants(only_for<target::hopper>(HopperBackward<P>::make()), P::in_tiles());
    } else {
        return P::in_tiles();
    }
}

}  // namespace cubex::kernels
