// The forward and the backward pass of a batch, with activations of `T`.
#pragma once
#include "gpt2/train/model.hpp"

namespace gpt2 {

template <class T> class Passes {
public:
    /// `weights` are the model's, as `T`.
    Passes(Model& model, cubex::View<const T> weights, std::size_t batch, std::size_t length);

    /// Leaves in the model the sum of the tokens' losses, and the gradients of that times `scale`.
    void run(const cubex::Buffer<unsigned>& tokens, const cubex::Buffer<unsigned>& targets, double scale);

private:
    using Matrix = cubex::Tensor<T, 2>;

    // What a layer's forward pass leaves for its backward pass.
    struct Kept {
        Matrix normed, parts, attended, middle, inner_normed, inner_sums, inner, output;
        cubex::Tensor<float, 3> log_sums;
    };

    Matrix matrix(std::size_t columns) const;
    cubex::Tensor<T, 4> heads(const Matrix& all, std::size_t nth = 0) const;
    cubex::Tensor<const T, 2> weights_of(const Slot& slot, bool transposed = false) const;
    cubex::View<float> gradient_of(const Slot& slot) const { return slot.in(model_.gradients.view()); }

    void norm(const AffineSlots& slots, const Matrix& x, const Matrix& y) const;
    void linear(const AffineSlots& slots, const Matrix& x, const Matrix& y, std::optional<Matrix> residual = {}) const;
    void forward(const LayerSlots& slots, const Matrix& x, const Kept& kept) const;
    void through_head(const cubex::Buffer<unsigned>& targets, double scale);

    void sum_rows(const Matrix& gradient, const cubex::View<float>& sum) const;
    void norm_backward(const AffineSlots& slots, const Matrix& x, bool accumulate = true) const;
    void product_backward(const Slot& slot, const Matrix& x, const Matrix& by_y, const Matrix& by_x) const;
    void backward(const LayerSlots& slots, const Matrix& x, const Kept& kept) const;

    Model& model_;
    cubex::Stream stream_;
    cubex::View<const T> weights_;
    std::size_t batch_, length_;
    std::size_t rows_ = batch_ * length_;
    Matrix embedded_ = matrix(model_.config.width);
    Matrix last_normed_ = matrix(model_.config.width);
    std::vector<Kept> kept_;
    // Gradients.
    Matrix by_residual_ = matrix(model_.config.width);
    Matrix by_branch_ = matrix(model_.config.width);
    Matrix by_parts_ = matrix(3 * model_.config.width);
    Matrix by_inner_ = matrix(model_.config.inner_width);
};

}  // namespace gpt2
