// The prebuilt operations that train a model. docs/gradients.md has their types, shapes and edges.
//
// A gradient has the shape of its operand. Each operation gives the same bits on every run.
#pragma once
#include <cubex/ops/operands.hpp>
#include <span>

namespace cubex::ops {

// Attention, of operands that are [batch, head, position, size].

/// The mask, the scale and the ragged batch of `attention_forward` and `attention_backward`.
struct MaskOptions {
    /// Whether the mask is causal: the last query sees every key, and each before it one fewer.
    bool causal = false;
    /// The factor of the scores, by default `1 / sqrt(size)`.
    std::optional<double> scale = {};
    /// A sliding window: unless 0, a query sees no key that is this many positions before it, or more.
    u32 window = 0;
    /// Unless 0, a score becomes `soft_cap * tanh(score / soft_cap)`.
    double soft_cap = 0;
    /// For a ragged (varlen) batch, which is one batch of all the positions: the queries of sequence `s` run from
    /// `query_offsets[s]` up to the next offset.
    std::optional<Input> query_offsets = {};
    /// Where each sequence's keys and values begin in a ragged batch, by default at `query_offsets`.
    std::optional<Input> key_offsets = {};
};

/// The forward pass of attention (FlashAttention) for training, of operands that are `[batch, head, position, size]`,
/// with a size of up to 128. `log_sums`, f32 `[batch, head, position]`, gets each query's log-sum-exp for
/// `attention_backward`.
void attention_forward(const Stream& stream, const Input& query, const Input& key, const Input& value,
                       const Output& output, const Output& log_sums, const MaskOptions& options = {});
/// The backward pass of attention: the gradients of the query, the key and the value, given the `output` and the
/// `log_sums` of `attention_forward`, and the same options.
void attention_backward(const Stream& stream, const Input& query, const Input& key, const Input& value,
                        const Input& output, const Input& log_sums, const Input& output_gradient,
                        const Output& query_gradient, const Output& key_gradient, const Output& value_gradient,
                        const MaskOptions& options = {});

// Rows.

/// The backward pass of `softmax` along an axis, given its output. It may work in place.
void softmax_backward(const Stream& stream, const Input& output, const Input& output_gradient,
                      const Output& input_gradient, int axis = -1);
/// The backward pass of `log_softmax` along an axis, given its output. It may work in place.
void log_softmax_backward(const Stream& stream, const Input& output, const Input& output_gradient,
                          const Output& input_gradient, int axis = -1);

/// The optional outputs and the settings of `layernorm_backward` and `rmsnorm_backward`.
struct NormBackwardOptions {
    std::optional<Output> weight_gradient = {};  ///< gets the weight's gradient, in the input's type or in f32
    std::optional<Output> bias_gradient = {};    ///< gets the bias's gradient, in the input's type or in f32
    double epsilon = 1e-5;                       ///< the epsilon of the forward pass
    bool accumulate = false;                     ///< adds to `input_gradient`, as for a residual sum
    bool accumulate_vectors = false;             ///< adds to `weight_gradient` and `bias_gradient`
};

/// The backward pass of `layernorm`. It recomputes each row's mean and variance from the input.
void layernorm_backward(const Stream& stream, const Input& input, const std::optional<Input>& weight,
                        const Input& output_gradient, const Output& input_gradient,
                        const NormBackwardOptions& options = {});
/// The backward pass of `rmsnorm`. It recomputes each row's mean square from the input.
void rmsnorm_backward(const Stream& stream, const Input& input, const std::optional<Input>& weight,
                      const Input& output_gradient, const Output& input_gradient,
                      const NormBackwardOptions& options = {});

/// The optional gradient of `cross_entropy`, and how it is weighted.
struct CrossEntropyOptions {
    /// Gets the logits' gradient of the sum of the losses, each times `scale` and its row's weight. It may be the
    /// logits themselves.
    std::optional<Output> gradient = {};
    std::optional<Input> weights = {};  ///< an f32 for each row, which multiplies that row's gradient
    double scale = 1;                   ///< multiplies the gradient, such as 1 over the rows for a mean loss
};

/// The softmax cross-entropy loss, in f32, of each row of logits, `[row, class]`, and optionally its gradient in the
/// same launch. A row whose target is negative is ignored.
void cross_entropy(const Stream& stream, const Input& logits, const Input& targets, const Output& losses,
                   const CrossEntropyOptions& options = {});
/// The backward pass of an embedding: adds each row of `output_gradient` to the row of `table_gradient` that its index
/// names. It is deterministic. An index out of range adds nothing.
void embedding_backward(const Stream& stream, const Input& indices, const Input& output_gradient,
                        const Output& table_gradient);

// Images.

/// The gradient of `conv2d` with respect to its NHWC input (dgrad).
void conv2d_backward_input(const Stream& stream, const Input& output_gradient, const Input& filter,
                           const Output& input_gradient, const ConvOptions& options = {});
/// The gradient of `conv2d` with respect to its filter (wgrad). That of an f16 or bf16 filter may be of f32.
void conv2d_backward_filter(const Stream& stream, const Input& input, const Input& output_gradient,
                            const Output& filter_gradient, const ConvOptions& options = {});

/// The window of a 2D pooling. Each pair is for y and then x.
struct PoolOptions {
    std::array<u32, 2> window{2, 2};                ///< the window's height and width, in pixels
    std::optional<std::array<u32, 2>> stride = {};  ///< the step between windows, by default the window's size
    std::array<u32, 2> padding{0, 0};               ///< the pixels added on both sides, at most half the window
};

/// 2D max pooling of NHWC images, `[image, y, x, channel]`. A NaN wins its window.
void max_pool2d(const Stream& stream, const Input& input, const Output& output, const PoolOptions& options = {});
/// 2D average pooling of NHWC images, `[image, y, x, channel]`. The padding counts as zeros.
void average_pool2d(const Stream& stream, const Input& input, const Output& output, const PoolOptions& options = {});
/// The backward pass of `max_pool2d`. Of equal elements in a window, the first gets the gradient.
void max_pool2d_backward(const Stream& stream, const Input& input, const Input& output_gradient,
                         const Output& input_gradient, const PoolOptions& options = {});
/// The backward pass of `average_pool2d`.
void average_pool2d_backward(const Stream& stream, const Input& output_gradient, const Output& input_gradient,
                             const PoolOptions& options = {});

/// How `resize2d` and `resize2d_backward` interpolate.
struct ResizeOptions {
    /// Nearest-neighbour or bilinear.
    Filter filter = Filter::linear;
    /// For a linear filter: aligns the centres of the corner pixels, and not the edges of the image.
    bool align_corners = false;
};

/// Resizes NHWC images to the output's height and width, as PyTorch's `interpolate` does without antialiasing.
void resize2d(const Stream& stream, const Input& input, const Output& output, const ResizeOptions& options = {});
/// The backward pass of `resize2d`.
void resize2d_backward(const Stream& stream, const Input& output_gradient, const Output& input_gradient,
                       const ResizeOptions& options = {});

// An optimiser. Each is one launch for any number of contiguous tensors, whose gradients have one type.

/// The global L2 norm of any number of contiguous gradients of one type, as one f32 on the device.
void gradient_norm(const Stream& stream, std::span<const Input> gradients, const Output& norm);
/// Gradient clipping: scales the gradients in place down to a global norm of at most `most_norm`. `norm` is what
/// `gradient_norm` gave.
void clip_gradients(const Stream& stream, std::span<const Output> gradients, const Input& norm, double most_norm);

/// One trainable tensor of a model, with its state for `adamw`. All are contiguous.
struct Parameter {
    Output weights;                   ///< the f32 master weights, which are updated in place
    Input gradient;                   ///< the weights' gradient, of one type for all parameters
    Output means;                     ///< Adam's first moment, in f32, which starts as zeros
    Output squares;                   ///< Adam's second moment, in f32, which starts as zeros
    std::optional<Output> copy = {};  ///< gets the new weights in bf16 or f16
    bool decays = true;               ///< whether weight decay applies
};

/// The hyperparameters of `adamw`.
struct AdamOptions {
    double rate = 1e-3;                       ///< the learning rate
    std::array<double, 2> betas{0.9, 0.999};  ///< the decay rates of the first and the second moment
    double epsilon = 1e-8;                    ///< added to the root of the second moment
    double decay = 0.01;                      ///< the decoupled weight decay
    /// What `gradient_norm` gave, to clip the gradients as they are read. If it is not finite, the step is skipped.
    std::optional<Input> norm = {};
    double most_norm = 1;  ///< the global norm that the gradients are clipped to, if `norm` is given
};

/// One step of the AdamW optimiser, in one launch for all the parameters (multi-tensor apply). `step` counts from 1.
void adamw(const Stream& stream, std::span<const Parameter> parameters, u32 step, const AdamOptions& options = {});

}  // namespace cubex::ops
