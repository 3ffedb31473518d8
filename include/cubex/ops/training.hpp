// The prebuilt operations that train a model. docs/gradients.md has their types, shapes and edges.
//
// A gradient has the shape of what it is of. Each gives the same bits on every run.
#pragma once
#include <cubex/ops/operands.hpp>
#include <span>

namespace cubex::ops {

// Attention, of operands that are [batch, head, position, size].

struct MaskOptions {
    bool causal = false;
    std::optional<double> scale = {};  ///< by default, 1 over the root of the size
    u32 window = 0;                    ///< unless 0, a query sees no key that is so many positions before it, or more
    double soft_cap = 0;               ///< unless 0, a score becomes `soft_cap * tanh(score / soft_cap)`
    /// For a ragged batch, which is one batch of all the positions: sequence s runs from `offsets[s]` up to the next.
    std::optional<Input> query_offsets = {};
    std::optional<Input> key_offsets = {};  ///< by default, those of the queries
};

/// Also gives each query's log-sum-exp, as f32 [batch, head, position], for the backward pass.
void attention_forward(const Stream& stream, const Input& query, const Input& key, const Input& value,
                       const Output& output, const Output& log_sums, const MaskOptions& options = {});
void attention_backward(const Stream& stream, const Input& query, const Input& key, const Input& value,
                        const Input& output, const Input& log_sums, const Input& output_gradient,
                        const Output& query_gradient, const Output& key_gradient, const Output& value_gradient,
                        const MaskOptions& options = {});

// Rows.

/// Given the output of `softmax`, or of `log_softmax`.
void softmax_backward(const Stream& stream, const Input& output, const Input& output_gradient,
                      const Output& input_gradient, int axis = -1);
void log_softmax_backward(const Stream& stream, const Input& output, const Input& output_gradient,
                          const Output& input_gradient, int axis = -1);

struct NormBackwardOptions {
    std::optional<Output> weight_gradient = {};  ///< of the input's type, or of f32 for narrow floats
    std::optional<Output> bias_gradient = {};
    double epsilon = 1e-5;
    bool accumulate = false;          ///< adds to the input's gradient, as for a residual sum
    bool accumulate_vectors = false;  ///< adds to the other two
};

void layernorm_backward(const Stream& stream, const Input& input, const std::optional<Input>& weight,
                        const Input& output_gradient, const Output& input_gradient,
                        const NormBackwardOptions& options = {});
void rmsnorm_backward(const Stream& stream, const Input& input, const std::optional<Input>& weight,
                      const Input& output_gradient, const Output& input_gradient,
                      const NormBackwardOptions& options = {});

struct CrossEntropyOptions {
    /// Of the sum of the losses, each times `scale` and its weight. It may be the logits themselves.
    std::optional<Output> gradient = {};
    std::optional<Input> weights = {};  ///< an f32 for each row
    double scale = 1;
};

/// The f32 loss of each row of the logits, [row, class]. A row whose target is negative is ignored.
void cross_entropy(const Stream& stream, const Input& logits, const Input& targets, const Output& losses,
                   const CrossEntropyOptions& options = {});
/// Adds each row of `output_gradient` to the row of the table that its index names.
void embedding_backward(const Stream& stream, const Input& indices, const Input& output_gradient,
                        const Output& table_gradient);

// Images, which are [image, y, x, channel].

void conv2d_backward_input(const Stream& stream, const Input& output_gradient, const Input& filter,
                           const Output& input_gradient, const ConvOptions& options = {});
/// The gradient of a filter of narrow floats may be of f32.
void conv2d_backward_filter(const Stream& stream, const Input& input, const Input& output_gradient,
                            const Output& filter_gradient, const ConvOptions& options = {});

/// Each pair is for y and then x.
struct PoolOptions {
    std::array<u32, 2> window{2, 2};
    std::optional<std::array<u32, 2>> stride = {};  ///< by default, the window
    std::array<u32, 2> padding{0, 0};               ///< at most half the window
};

void max_pool2d(const Stream& stream, const Input& input, const Output& output, const PoolOptions& options = {});
/// The padding counts as zeros.
void average_pool2d(const Stream& stream, const Input& input, const Output& output, const PoolOptions& options = {});
/// Of equal elements in a window, the first gets the gradient.
void max_pool2d_backward(const Stream& stream, const Input& input, const Input& output_gradient,
                         const Output& input_gradient, const PoolOptions& options = {});
void average_pool2d_backward(const Stream& stream, const Input& output_gradient, const Output& input_gradient,
                             const PoolOptions& options = {});

struct ResizeOptions {
    Filter filter = Filter::linear;
    bool align_corners = false;  ///< for a linear filter: the corner pixels' centres stay, and not the image's edges
};

/// To the output's sides, as PyTorch's `interpolate` does.
void resize2d(const Stream& stream, const Input& input, const Output& output, const ResizeOptions& options = {});
void resize2d_backward(const Stream& stream, const Input& output_gradient, const Output& input_gradient,
                       const ResizeOptions& options = {});

// An optimiser. Each is one launch for any number of dense tensors, whose gradients have one type.

/// The L2 norm of them all, in one f32.
void gradient_norm(const Stream& stream, std::span<const Input> gradients, const Output& norm);
/// Scales them down to a norm of at most `most_norm`, given their own.
void clip_gradients(const Stream& stream, std::span<const Output> gradients, const Input& norm, double most_norm);

/// One tensor of a model. The weights and the two moments, which start as zeros, are of f32.
struct Parameter {
    Output weights;
    Input gradient;
    Output means;
    Output squares;
    std::optional<Output> copy = {};  ///< gets the new weights in bf16 or f16
    bool decays = true;
};

struct AdamOptions {
    double rate = 1e-3;
    std::array<double, 2> betas{0.9, 0.999};
    double epsilon = 1e-8;
    double decay = 0.01;
    /// That of the gradients, which are then clipped as they are read. Unless it is finite, nothing changes.
    std::optional<Input> norm = {};
    double most_norm = 1;
};

/// The steps count from 1.
void adamw(const Stream& stream, std::span<const Parameter> parameters, u32 step, const AdamOptions& options = {});

}  // namespace cubex::ops
