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

/// A view of a buffer with a shape and strides, of 1 to 16 axes. It borrows the buffer, which must outlive it. The
/// shape and the strides count scalars, and strides may be zero or in any order.
template <class T, std::size_t rank> class Tensor {
    static_assert(rank >= 1 && rank <= detail::max_tensor_rank, "cubex: a Tensor has from 1 to 16 axes");

public:
    /// The type of the elements, without const.
    using value_type = std::remove_const_t<T>;
    /// A number for each axis: a shape, or strides.
    using Extents = std::array<std::size_t, rank>;

    /// A contiguous, row-major tensor. Throws if `memory` is too short.
    Tensor(const View<T>& memory, std::span<const std::size_t, rank> shape) {
        detail::contiguous_strides(shape, strides_);
        place(memory, shape, strides_);
    }
    /// A strided tensor. Throws if an element would lie outside `memory`.
    Tensor(const View<T>& memory, std::span<const std::size_t, rank> shape,
           std::span<const std::size_t, rank> strides) {
        place(memory, shape, strides);
    }
    /// Converts a writable tensor to a read-only one.
    template <class Writable>
        requires(std::is_const_v<T> && std::is_same_v<Writable, value_type>)
    Tensor(const Tensor<Writable, rank>& writable) : Tensor(writable.storage(), writable.shape(), writable.strides()) {}

    /// The extent of each axis.
    [[nodiscard]] const Extents& shape() const& { return shape_; }
    [[nodiscard]] Extents shape() const&& { return shape_; }
    /// The step along each axis, in elements.
    [[nodiscard]] const Extents& strides() const& { return strides_; }
    [[nodiscard]] Extents strides() const&& { return strides_; }
    /// The memory from the first element to the last, with any gaps between.
    [[nodiscard]] View<T> storage() const { return memory_; }
    /// The elements as a `View`, for a call that takes a buffer. Throws unless they are contiguous and row-major.
    [[nodiscard]] View<T> view() const {
        detail::check_contiguous(shape_, strides_);
        return memory_;
    }

    /// The part from `begin` up to `end` along one axis, with no copy. Throws if that passes the extent.
    [[nodiscard]] Tensor slice(std::size_t axis, std::size_t begin, std::size_t end) const {
        detail::check_slice(shape_, axis, begin, end);
        Extents shape = shape_;
        shape[axis] = end - begin;
        const std::size_t first = begin == end || memory_.empty() ? 0 : begin * strides_[axis];
        return {memory_.view(first, memory_.size() - first), shape, strides_};
    }

    /// Reorders the axes with no copy, so that axis `axes[i]` becomes axis `i`. `permuted({1, 0})` transposes a matrix.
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

/// Makes a `Tensor` over a `Buffer` or a `View`. `tensor(buffer, {rows, columns})` is row-major, and
/// `tensor(buffer, {columns, rows}, {1, columns})`, with strides, is its transpose. Each list may also be a
/// `std::array`, such as another tensor's `shape()`. Throws if an element would lie outside the memory.
template <class Memory, std::size_t rank>
[[nodiscard]] Tensor<detail::Lent<Memory>, rank> tensor(Memory&& memory, const std::size_t (&shape)[rank]) {
    return {std::forward<Memory>(memory).view(), shape};
}

template <class Memory, std::size_t rank>
[[nodiscard]] Tensor<detail::Lent<Memory>, rank> tensor(Memory&& memory, const std::size_t (&shape)[rank],
                                                        const std::size_t (&strides)[rank]) {
    return {std::forward<Memory>(memory).view(), shape, strides};
}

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
