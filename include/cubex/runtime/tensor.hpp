// A view with a shape and strides.
#pragma once
#include <array>
#include <cubex/runtime/view.hpp>
#include <span>

namespace cubex {
namespace detail {

inline constexpr std::size_t max_tensor_rank = 16;

// Fills in row-major strides. Throws if one overflows.
void contiguous_strides(std::span<const std::size_t> shape, std::span<std::size_t> strides);

// The elements from a tensor's first to its last. Throws if they are more than `available`.
std::size_t tensor_span(std::span<const std::size_t> shape, std::span<const std::size_t> strides,
                        std::size_t available);

// Each throws if its arguments do not suit the shape.
void check_slice(std::span<const std::size_t> shape, std::size_t axis, std::size_t begin, std::size_t end);
void check_permutation(std::span<const std::size_t> axes);
void check_contiguous(std::span<const std::size_t> shape, std::span<const std::size_t> strides);

}  // namespace detail

/// Borrows a buffer, as a `View` does. Shape and strides count scalars; strides may be zero or in any order.
template <class T, std::size_t rank> class Tensor {
    static_assert(rank >= 1 && rank <= detail::max_tensor_rank, "cubex: a Tensor has from 1 to 16 axes");

public:
    using value_type = std::remove_const_t<T>;
    using Extents = std::array<std::size_t, rank>;

    /// Row-major. Throws if `memory` is too short.
    Tensor(const View<T>& memory, std::span<const std::size_t, rank> shape) {
        detail::contiguous_strides(shape, strides_);
        place(memory, shape, strides_);
    }
    /// Throws if an element would lie outside `memory`.
    Tensor(const View<T>& memory, std::span<const std::size_t, rank> shape,
           std::span<const std::size_t, rank> strides) {
        place(memory, shape, strides);
    }
    template <class Writable>
        requires(std::is_const_v<T> && std::is_same_v<Writable, value_type>)
    Tensor(const Tensor<Writable, rank>& writable) : Tensor(writable.storage(), writable.shape(), writable.strides()) {}

    [[nodiscard]] const Extents& shape() const& { return shape_; }
    [[nodiscard]] Extents shape() const&& { return shape_; }
    [[nodiscard]] const Extents& strides() const& { return strides_; }
    [[nodiscard]] Extents strides() const&& { return strides_; }
    /// The memory from the first element to the last, with any gaps between.
    [[nodiscard]] View<T> storage() const { return memory_; }
    /// The elements in order, for what takes a buffer. Throws unless they are contiguous and row-major.
    [[nodiscard]] View<T> view() const {
        detail::check_contiguous(shape_, strides_);
        return memory_;
    }

    /// The positions from `begin` up to `end` along one axis. Throws if they pass its extent.
    [[nodiscard]] Tensor slice(std::size_t axis, std::size_t begin, std::size_t end) const {
        detail::check_slice(shape_, axis, begin, end);
        Extents shape = shape_;
        shape[axis] = end - begin;
        const std::size_t first = begin == end || memory_.empty() ? 0 : begin * strides_[axis];
        return {memory_.view(first, memory_.size() - first), shape, strides_};
    }

    /// The same elements, with axis `axes[i]` as axis `i`: `permuted({1, 0})` is the transpose of a matrix.
    template <std::size_t count> [[nodiscard]] Tensor permuted(const std::size_t (&axes)[count]) const {
        static_assert(count == rank, "cubex: permuted takes one number for each axis of the tensor");
        detail::check_permutation(axes);
        Tensor result = *this;
        for (std::size_t axis = 0; axis < rank; ++axis) {
            result.shape_[axis] = shape_[axes[axis]];
            result.strides_[axis] = strides_[axes[axis]];
        }
        return result;
    }

private:
    void place(const View<T>& memory, std::span<const std::size_t> shape, std::span<const std::size_t> strides) {
        memory_ = memory.view(0, detail::tensor_span(shape, strides, memory.size()));
        for (std::size_t axis = 0; axis < rank; ++axis) {
            shape_[axis] = shape[axis];
            strides_[axis] = strides[axis];
        }
    }

    View<T> memory_;
    Extents shape_{};
    Extents strides_{};
};

/// A row-major tensor over a `Buffer` or a `View`: `tensor(buffer, {rows, columns})`.
template <class Memory, std::size_t rank>
[[nodiscard]] Tensor<detail::Lent<Memory>, rank> tensor(Memory&& memory, const std::size_t (&shape)[rank]) {
    return {std::forward<Memory>(memory).view(), shape};
}

/// A strided tensor: `tensor(buffer, {columns, rows}, {1, columns})` is the transpose of the one above.
template <class Memory, std::size_t rank>
[[nodiscard]] Tensor<detail::Lent<Memory>, rank> tensor(Memory&& memory, const std::size_t (&shape)[rank],
                                                        const std::size_t (&strides)[rank]) {
    return {std::forward<Memory>(memory).view(), shape, strides};
}

/// The same with another tensor's shape, or any array.
template <class Memory, std::size_t rank>
[[nodiscard]] Tensor<detail::Lent<Memory>, rank> tensor(Memory&& memory, const std::array<std::size_t, rank>& shape) {
    return {std::forward<Memory>(memory).view(), shape};
}

template <class Memory, std::size_t rank>
[[nodiscard]] Tensor<detail::Lent<Memory>, rank> tensor(Memory&& memory, const std::array<std::size_t, rank>& shape,
                                                        const std::array<std::size_t, rank>& strides) {
    return {std::forward<Memory>(memory).view(), shape, strides};
}

}  // namespace cubex
