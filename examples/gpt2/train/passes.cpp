#include "gpt2/train/passes.hpp"

#include "gpt2/contract.hpp"
#include "gpt2_training.cubex.hpp"

namespace gpt2 {
namespace {

using cubex::tensor;
namespace ops = cubex::ops;

// The logits are the largest activation, so only this many rows of them exist at once.
constexpr std::size_t head_rows = 16384;

template <class T> cubex::Tensor<T, 2> transpose(const cubex::Tensor<T, 2>& x) {
    return tensor(x.storage(), {x.shape()[1], x.shape()[0]}, {x.strides()[1], x.strides()[0]});
}

cubex::Tensor<float, 2> strips_for(const cubex::Stream& stream, std::array<std::size_t, 2> shape) {
    const std::size_t strips = (shape[0] + strip_rows - 1) / strip_rows;
    return tensor(stream.allocate<float>(strips * shape[1]).view(), {strips, shape[1]});
}

}  // namespace

template <class T>
Passes<T>::Passes(Model& model, cubex::View<const T> weights, std::size_t batch, std::size_t length)
    : model_(model), stream_(model.stream), weights_(std::move(weights)), batch_(batch), length_(length) {
    const std::size_t width = model.config.width;
    const std::size_t inner = model.config.inner_width;
    for (std::size_t i = 0; i < model.config.layers; ++i) {
        kept_.push_back({matrix(width), matrix(3 * width), matrix(width), matrix(width), matrix(width), matrix(inner),
            matrix(inner), matrix(width),
            tensor(stream_.allocate<float>(rows_ * width / head_size).view(), {batch, width / head_size, length})});
    }
}

template <class T> cubex::Tensor<T, 2> Passes<T>::matrix(std::size_t columns) const {
    return tensor(stream_.allocate<T>(rows_ * columns).view(), {rows_, columns});
}

// A row may hold a query, a key and a value, side by side.
template <class T> cubex::Tensor<T, 4> Passes<T>::heads(const Matrix& all, std::size_t nth) const {
    const std::size_t width = model_.config.width;
    const std::size_t pitch = all.shape()[1];
    return tensor(all.storage().view(nth * width, rows_ * pitch - nth * width),
        {batch_, width / head_size, length_, head_size}, {length_ * pitch, head_size, pitch, 1});
}

template <class T> cubex::Tensor<const T, 2> Passes<T>::weights_of(const Slot& slot, bool transposed) const {
    const auto plain = tensor(slot.in(weights_), {slot.shape[0], slot.shape[1]});
    return transposed ? transpose(plain) : plain;
}

template <class T> void Passes<T>::norm(const AffineSlots& slots, const Matrix& x, const Matrix& y) const {
    ops::layernorm(stream_, x, slots.weight.in(weights_), slots.bias.in(weights_), y, model_.config.epsilon);
}

template <class T>
void Passes<T>::linear(const AffineSlots& slots, const Matrix& x, const Matrix& y,
    std::optional<Matrix> residual) const {
    ops::matmul(stream_, x, weights_of(slots.weight), y);
    gpt2_training::add_bias(stream_, slots.bias.in(weights_), residual, y);
}

template <class T> void Passes<T>::forward(const LayerSlots& slots, const Matrix& x, const Kept& kept) const {
    norm(slots.attention_norm, x, kept.normed);
    linear(slots.into_attention, kept.normed, kept.parts);
    ops::attention_forward(stream_, heads(kept.parts, 0), heads(kept.parts, 1), heads(kept.parts, 2),
        heads(kept.attended), kept.log_sums, {.causal = true});
    linear(slots.from_attention, kept.attended, kept.middle, x);
    norm(slots.inner_norm, kept.middle, kept.inner_normed);
    ops::matmul(stream_, kept.inner_normed, weights_of(slots.into_inner.weight), kept.inner_sums);
    gpt2_training::activate(stream_, kept.inner_sums, slots.into_inner.bias.in(weights_), kept.inner);
    linear(slots.from_inner, kept.inner, kept.output, kept.middle);
}

// The logits become their own gradient. Those of the padding are zeros, and so are already theirs.
template <class T> void Passes<T>::through_head(const cubex::Buffer<unsigned>& targets, double scale) {
    const std::size_t width = model_.config.width;
    const std::size_t padded = model_.padded_vocabulary;
    const auto head = tensor(weights_.view(model_.head.first, padded * width), {padded, width});
    const auto by_head = tensor(model_.gradients.view(model_.head.first, padded * width), {padded, width});
    cubex::Buffer<T> room = stream_.allocate<T>(std::min(rows_, head_rows) * padded);
    cubex::Buffer<float> losses = stream_.allocate<float>(rows_);
    for (std::size_t first = 0; first < rows_; first += head_rows) {
        const std::size_t rows = std::min(head_rows, rows_ - first);
        const auto part = [&](const Matrix& x) {
            return tensor(x.storage().view(first * width, rows * width), {rows, width});
        };
        const Matrix all = tensor(room.view(0, rows * padded), {rows, padded});
        const Matrix logits = tensor(room.view(), {rows, model_.config.vocabulary}, {padded, 1});
        ops::matmul(stream_, part(last_normed_), transpose(head), all);
        ops::cross_entropy(stream_, logits, targets.view(first, rows), losses.view(first, rows),
            {.gradient = logits, .scale = scale});
        (first == 0 ? ops::matmul : ops::matmul_add)(stream_, transpose(all), part(last_normed_), by_head, {});
        ops::matmul(stream_, all, head, part(by_branch_));
    }
    ops::sum(stream_, losses, model_.gradients.view(model_.weights.size(), 1));
}

template <class T> void Passes<T>::sum_rows(const Matrix& gradient, const cubex::View<float>& sum) const {
    const auto strips = strips_for(stream_, gradient.shape());
    gpt2_training::sum_strips(stream_, gradient, strips);
    ops::sum(stream_, strips, 0, sum);
}

// From the gradient of a branch's first norm to that of the residual.
template <class T> void Passes<T>::norm_backward(const AffineSlots& slots, const Matrix& x, bool accumulate) const {
    ops::layernorm_backward(stream_, x, slots.weight.in(weights_), by_branch_, by_residual_,
        {gradient_of(slots.weight), gradient_of(slots.bias), model_.config.epsilon, accumulate});
}

template <class T>
void Passes<T>::product_backward(const Slot& slot, const Matrix& x, const Matrix& by_y, const Matrix& by_x) const {
    ops::matmul(stream_, transpose(x), by_y, tensor(gradient_of(slot), {slot.shape[0], slot.shape[1]}));
    ops::matmul(stream_, by_y, weights_of(slot, true), by_x);
}

template <class T> void Passes<T>::backward(const LayerSlots& slots, const Matrix& x, const Kept& kept) const {
    sum_rows(by_residual_, gradient_of(slots.from_inner.bias));
    product_backward(slots.from_inner.weight, kept.inner, by_residual_, by_inner_);
    const Matrix& by_sums = kept.inner;  // which is not needed again
    const auto strips = strips_for(stream_, by_sums.shape());
    gpt2_training::activate_backward(stream_, kept.inner_sums, slots.into_inner.bias.in(weights_), by_inner_, by_sums,
        strips);
    ops::sum(stream_, strips, 0, gradient_of(slots.into_inner.bias));
    product_backward(slots.into_inner.weight, kept.inner_normed, by_sums, by_branch_);
    norm_backward(slots.inner_norm, kept.middle);

    sum_rows(by_residual_, gradient_of(slots.from_attention.bias));
    product_backward(slots.from_attention.weight, kept.attended, by_residual_, by_branch_);
    ops::attention_backward(stream_, heads(kept.parts, 0), heads(kept.parts, 1), heads(kept.parts, 2),
        heads(kept.attended), kept.log_sums, heads(by_branch_), heads(by_parts_, 0), heads(by_parts_, 1),
        heads(by_parts_, 2), {.causal = true});
    sum_rows(by_parts_, gradient_of(slots.into_attention.bias));
    product_backward(slots.into_attention.weight, kept.normed, by_parts_, by_branch_);
    norm_backward(slots.attention_norm, x);
}

template <class T>
void Passes<T>::run(const cubex::Buffer<unsigned>& tokens, const cubex::Buffer<unsigned>& targets, double scale) {
    const std::size_t width = model_.config.width;
    const auto input_of = [&](std::size_t layer) { return layer == 0 ? embedded_ : kept_[layer - 1].output; };
    gpt2_training::embed(stream_, tokens, weights_of(model_.words),
        tensor(weights_.view(model_.places.first, length_ * width), {length_, width}), embedded_);
    for (std::size_t i = 0; i < kept_.size(); ++i) forward(model_.layers[i], input_of(i), kept_[i]);
    norm(model_.last_norm, kept_.back().output, last_normed_);

    through_head(targets, scale);

    norm_backward(model_.last_norm, kept_.back().output, false);
    for (std::size_t i = kept_.size(); i-- > 0;) backward(model_.layers[i], input_of(i), kept_[i]);
    sum_rows(tensor(by_residual_.storage(), {batch_, length_ * width}),
        gradient_of(model_.places).view(0, length_ * width));
    if (!model_.config.is_tied) stream_.fill(gradient_of(model_.words), 0);
    ops::embedding_backward(stream_, tokens, by_residual_,
        tensor(gradient_of(model_.words), {model_.config.vocabulary, width}));
}

template class Passes<cubex::bf16>;
template class Passes<float>;

}  // namespace gpt2
