// The prebuilt operations that serve a language model. docs/serving.md has their types, shapes and edges.
#pragma once
#include <cubex/ops/operands.hpp>

namespace cubex::ops {

// Attention to a paged KV cache.

/// A ragged batch of sequences in a paged KV cache. All is on the device, in 32-bit integers.
struct Sequences {
    Input pages;          ///< the page table, `[sequence, nth]`: each sequence's pages, in order
    Input query_offsets;  ///< sequence `s` has the tokens from `query_offsets[s]` up to the next offset
    Input key_lengths;    ///< each sequence's length in the KV cache, with its new tokens, which are the last
};

/// The mask, the scales and the optional operands of `paged_attention`.
struct PagedOptions {
    std::optional<double> scale = {};  ///< the factor of the scores, by default `1 / sqrt(size)`
    bool causal = true;                ///< whether a query sees no key after its own position
    u32 window = 0;                    ///< unless 0, a sliding window of this many positions, up to the query's own
    double soft_cap = 0;               ///< unless 0, a score becomes `soft_cap * tanh(score / soft_cap)`
    double key_scale = 1;              ///< a key is what the KV cache holds times this, as for fp8
    double value_scale = 1;            ///< a value is what the KV cache holds times this, as for fp8
    /// Attention sinks: for each head, the f32 score of one more key whose value is zero.
    std::optional<Input> sinks = {};
    /// Gets the log-sum-exp of each query's scores, as f32 `[token, head]`.
    std::optional<Output> log_sums = {};
};

/// Attention of a ragged batch to a paged KV cache, for prefill and decoding, with GQA. The query and the output are
/// `[token, head, size]`, and the key and the value `[page, head, slot, size]`, with a size of up to 128.
void paged_attention(const Stream& stream, const Input& query, const Input& key, const Input& value,
                     const Sequences& sequences, const Output& output, const PagedOptions& options = {});
/// Appends new tokens' keys or values, `[token, head, size]`, to a paged KV cache, divided by `scale`. The sequences'
/// `key_lengths` already count those tokens.
void write_pages(const Stream& stream, const Input& input, const Sequences& sequences, const Output& cache,
                 double scale = 1);

/// Which two elements of a head `rotary` rotates together.
enum class RotaryPairs : u8 {
    halves,     ///< `i` and `i + n`, for `n` frequencies
    neighbours  ///< `2 * i` and the next (interleaved)
};

/// The rotary position embedding (RoPE) of `[token, head, size]`: pair `i` of a token rotates by its position times
/// `frequencies[i]`. It may work in place.
void rotary(const Stream& stream, const Input& input, const Input& positions, const Input& frequencies,
            const Output& output, RotaryPairs pairs = RotaryPairs::halves);

// Linear layers whose weights may be quantised.

/// How the rows of a weight matrix are stored, for `pack_weights`.
enum class WeightFormat : u8 {
    f32,    ///< unquantised f32
    f16,    ///< unquantised f16
    bf16,   ///< unquantised bf16
    q4_0,   ///< GGUF's Q4_0: 32 weights in 18 bytes
    q8_0,   ///< GGUF's Q8_0: 32 weights in 34 bytes
    q4_k,   ///< GGUF's Q4_K: 256 weights in 144 bytes
    q6_k,   ///< GGUF's Q6_K: 256 weights in 210 bytes
    mxfp4,  ///< GGUF's MXFP4: 32 weights in 17 bytes
    int4,   ///< for each 128 weights, signed 4-bit codes and then an f32 scale
    int8    ///< for each 128 weights, signed 8-bit codes and then an f32 scale
};

/// A weight matrix on the device, as `pack_weights` gives it. Its layout is private to a release, so store the source
/// and pack it again.
struct Weights {
    WeightFormat format{};  ///< the format that it was packed from
    std::size_t rows = 0;   ///< the rows of the source matrix, gates included
    std::size_t depth = 0;  ///< the weights in a row, which is the number of input features
    bool is_gated = false;  ///< whether the first half of the source's rows are the gates of the second (SwiGLU)
    Buffer<u32> words;      ///< the packed weights
};

/// The bytes of a row of `depth` weights in that format. Throws unless they fill whole quantisation blocks.
[[nodiscard]] std::size_t weight_row_bytes(WeightFormat format, std::size_t depth);

/// Packs a weight matrix once, for `weight_matmul` and `weight_rows`. Its contiguous rows hold that format's bytes, as
/// a file does. If it is gated, the first half of the rows are the gates of the second.
[[nodiscard]] Weights pack_weights(const Stream& stream, WeightFormat format, const Input& matrix,
                                   bool is_gated = false);
/// Packs the u8 or i8 codes and the scales that `quantize` gives with a `block` of 128.
[[nodiscard]] Weights pack_weights(const Stream& stream, const Input& codes, const Input& scales,
                                   bool is_gated = false);

/// The bias, the accumulation and the precision of `weight_matmul`.
struct LinearOptions {
    std::optional<Input> bias = {};  ///< an element for each row of the weights
    bool accumulate = false;         ///< adds to the output, as for a residual sum
    bool may_round = false;  ///< allows rounded operands, for tensor cores (bf16) or integer dot products (dp4a)
};

/// A linear layer, `x * weights^T`, of f32 activations and packed weights, which are dequantised as they are read.
/// Gated weights give `silu(gate) * other` (SwiGLU), in half as many columns.
void weight_matmul(const Stream& stream, const Input& x, const Weights& weights, const Output& output,
                   const LinearOptions& options = {});
/// Dequantises the rows that `indices` names into f32, as for an embedding lookup. An index out of range gives zeros.
void weight_rows(const Stream& stream, const Weights& weights, const Input& indices, const Output& output);

// The next token.

/// How `sample_tokens` draws. The temperature applies first, and then top-k, top-p and min-p.
struct SamplingOptions {
    double temperature = 1;  ///< divides the logits; 0 is greedy, and takes the first of the likeliest tokens
    std::size_t top_k = 0;   ///< unless 0, keeps only this many of the likeliest tokens, up to 1,024
    double top_p = 1;        ///< nucleus sampling: keeps the fewest likeliest tokens with this share of the probability
    double min_p = 0;        ///< keeps the tokens whose probability is at least this times the greatest
    u64 seed = 0;            ///< the seed of the random numbers
};

/// Samples a token from each row of logits, on the device. A row's random numbers depend only on the seed and on its
/// row of `counters`: one or two 32-bit integers, such as its position and its request.
void sample_tokens(const Stream& stream, const Input& logits, const Input& counters, const Output& tokens,
                   const SamplingOptions& options = {});

}  // namespace cubex::ops
