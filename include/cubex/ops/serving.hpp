// The prebuilt operations that serve a language model. docs/serving.md has their types, shapes and edges.
#pragma once
#include <cubex/ops/operands.hpp>

namespace cubex::ops {

// Attention to a paged KV cache. Tokens are [token, head, size], and a cache is [page, head, slot, size].

/// A ragged batch, on the device, in integers of 32 bits.
struct Sequences {
    Input pages;          ///< [sequence, nth]: the pages of each, in order
    Input query_offsets;  ///< sequence s has the tokens from `query_offsets[s]` up to the next offset
    Input key_lengths;    ///< its positions, of which those tokens are the last
};

struct PagedOptions {
    std::optional<double> scale = {};  ///< by default, 1 over the root of the size
    bool causal = true;
    u32 window = 0;        ///< unless 0, a query sees only so many positions, up to its own
    double soft_cap = 0;   ///< unless 0, a score becomes `soft_cap * tanh(score / soft_cap)`
    double key_scale = 1;  ///< a key is what the cache holds, times this
    double value_scale = 1;
    std::optional<Input> sinks = {};      ///< for each head, the f32 score of one more key whose value is zero
    std::optional<Output> log_sums = {};  ///< [token, head]: gets the log-sum-exp of the scores, in f32
};

void paged_attention(const Stream& stream, const Input& query, const Input& key, const Input& value,
                     const Sequences& sequences, const Output& output, const PagedOptions& options = {});
/// Stores the keys or the values of the batch's tokens, divided by the scale.
void write_pages(const Stream& stream, const Input& input, const Sequences& sequences, const Output& cache,
                 double scale = 1);

/// Which two elements of a head turn together: `i` and `i + frequencies`, or `2 i` and the next.
enum class RotaryPairs : u8 { halves, neighbours };

/// The rotary embedding (RoPE): pair `i` of a token turns by its position times `frequencies[i]`.
void rotary(const Stream& stream, const Input& input, const Input& positions, const Input& frequencies,
            const Output& output, RotaryPairs pairs = RotaryPairs::halves);

// Linear layers whose weights may be quantised.

/// Plain floats, GGUF's formats, and codes of 4 or 8 bits with a scale for each 128.
enum class WeightFormat : u8 { f32, f16, bf16, q4_0, q8_0, q4_k, q6_k, mxfp4, int4, int8 };

/// What `pack_weights` gives. The order of its words is private to a release, so store the source and pack it again.
struct Weights {
    WeightFormat format{};
    std::size_t rows = 0;
    std::size_t depth = 0;
    bool is_gated = false;
    Buffer<u32> words;
};

/// The bytes of a row of so many weights. Throws unless they are whole blocks of the format.
[[nodiscard]] std::size_t weight_row_bytes(WeightFormat format, std::size_t depth);

/// From a matrix whose contiguous rows hold that format's bytes, as a file does. If it is gated, the first half of the
/// rows are the gates of the second.
[[nodiscard]] Weights pack_weights(const Stream& stream, WeightFormat format, const Input& matrix,
                                   bool is_gated = false);
/// From the `u8` or `i8` codes and the scales that `quantize` gives, with a block of 128.
[[nodiscard]] Weights pack_weights(const Stream& stream, const Input& codes, const Input& scales,
                                   bool is_gated = false);

struct LinearOptions {
    std::optional<Input> bias = {};  ///< for each row of the weights
    bool accumulate = false;         ///< adds to the output, as for a residual sum
    bool may_round = false;          ///< tensor cores may take both operands as bf16
};

/// `x * weights^T`, of f32 matrices. Gated weights give `silu(gate) * other` (SwiGLU), in half as many columns.
void weight_matmul(const Stream& stream, const Input& x, const Weights& weights, const Output& output,
                   const LinearOptions& options = {});
/// Decodes those rows into f32, as for an embedding. An index out of range gives zeros.
void weight_rows(const Stream& stream, const Weights& weights, const Input& indices, const Output& output);

// The next token.

/// The filters apply in this order.
struct SamplingOptions {
    double temperature = 1;  ///< 0 takes the first of the likeliest tokens
    std::size_t top_k = 0;   ///< unless 0, only so many of the likeliest stay: up to 1,024
    double top_p = 1;        ///< the fewest of the likeliest stay that have this share of the rest's probability
    double min_p = 0;        ///< those stay that are at least this times as likely as the likeliest
    u64 seed = 0;
};

/// Draws a token from each row of the logits. Its random numbers depend only on the seed and on its row of `counters`:
/// one or two integers of 32 bits, such as its position and its request.
void sample_tokens(const Stream& stream, const Input& logits, const Input& counters, const Output& tokens,
                   const SamplingOptions& options = {});

}  // namespace cubex::ops
