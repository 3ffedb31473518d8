// A tensor whose element type and rank are values, for host code that chooses among typed launchers.
#pragma once
#include <cubex/element_type.hpp>
#include <cubex/runtime/buffer.hpp>
#include <cubex/runtime/device.hpp>
#include <cubex/runtime/internals.hpp>
#include <cubex/runtime/tensor.hpp>
#include <string>

namespace cubex {

/// A type that has an `ElementType`, const or not: a number or `bool`, but not a struct.
template <class T>
concept AnyElement = element_type_of<T> != ElementType::none;

/// A type-erased tensor, whose element type and rank are values. It borrows a `Tensor`, or a `Buffer` or a `View` as
/// one axis. Its shape and strides may be changed; a `Tensor` that is made of them checks that they stay within the
/// storage.
class AnyTensor {
public:
    /// The greatest rank, 16.
    static constexpr std::size_t most_axes = detail::max_tensor_rank;

    /// Converts implicitly from a `View`, a `Tensor` or a `Buffer`.
    template <AnyElement T>
    AnyTensor(const View<T>& view)
        : type(element_type_of<T>),
          shape{view.size()},
          strides{1},
          region_(detail::Internals::region(view)),
          share_(detail::Internals::share(view)),
          is_writable_(!std::is_const_v<T>) {}

    template <AnyElement T, std::size_t axes> AnyTensor(const Tensor<T, axes>& tensor) : AnyTensor(tensor.storage()) {
        rank = axes;
        for (std::size_t axis = 0; axis < axes; ++axis) {
            shape[axis] = tensor.shape()[axis];
            strides[axis] = tensor.strides()[axis];
        }
    }

    template <AnyElement T> AnyTensor(Buffer<T>& buffer) : AnyTensor(buffer.view()) {}
    template <AnyElement T> AnyTensor(const Buffer<T>& buffer) : AnyTensor(buffer.view()) {}
    template <AnyElement T> AnyTensor(const Buffer<T>&& temporary) : AnyTensor(std::move(temporary).view()) {}

    /// The extent of each axis: the first `rank` entries of `shape`.
    [[nodiscard]] std::span<const std::size_t> extents() const { return std::span(shape).first(rank); }

    /// The number of its elements, or the greatest `std::size_t` if that overflows.
    [[nodiscard]] std::size_t size() const;

    /// The memory from its first element to its last, as whole `T`s, which need not be its own type. Throws if it is
    /// not aligned for them, or if `T` is not const and its elements were.
    template <class T> [[nodiscard]] View<T> storage() const {
        check_view(sizeof(T), !std::is_const_v<T>);
        return detail::Internals::view<T>({region_.allocation, region_.offset, region_.bytes / sizeof(T) * sizeof(T)},
                                          share_);
    }

    /// Whether the address of its first element is a multiple of `bytes`, or it has no elements.
    [[nodiscard]] bool is_aligned(std::size_t bytes) const;

    /// An empty string if `device` can use this memory, and otherwise its owner, for a message: "another device, cuda:1
    /// (its name)".
    [[nodiscard]] std::string other_owner(const Device& device) const;

    /// Whether some byte belongs to an element of both tensors. It is exact, but gives up and says true after a long
    /// search, which takes several huge axes with unrelated strides.
    [[nodiscard]] bool overlaps(const AnyTensor& other) const;
    /// Whether two of its own elements share memory, as with a stride of 0. It is exact, but gives up and says true
    /// after a long search, which takes several huge axes with unrelated strides.
    [[nodiscard]] bool overlaps_itself() const;

    /// Whether both have one shape, and the same memory at each coordinate, as an in-place operation needs.
    [[nodiscard]] bool coincides_with(const AnyTensor& other) const;

    ElementType type;                            ///< the type of the elements
    std::size_t rank = 1;                        ///< the number of axes
    std::array<std::size_t, most_axes> shape;    ///< the extent of each of the first `rank` axes
    std::array<std::size_t, most_axes> strides;  ///< the step along each of the first `rank` axes, in elements

private:
    void check_view(std::size_t bytes, bool writes) const;

    detail::Region region_;
    detail::Share share_;
    bool is_writable_;
};

}  // namespace cubex
