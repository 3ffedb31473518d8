// Running kernels on the host's own arrays, on the CPU device or the simulator.
#pragma once
#include <cubex/interop/adopted.hpp>
#include <ranges>

namespace cubex {
namespace detail {

template <class Span>
concept Mdspan = requires(const Span& span) {
    requires std::is_pointer_v<std::remove_cvref_t<decltype(span.data_handle())>>;
    std::integral_constant<std::size_t, Span::rank()>{};
    span.extent(0);
    span.stride(0);
};

// Throws if it is negative.
std::size_t checked_stride(i64 stride, std::size_t extent);

}  // namespace detail

/// A view of a contiguous range of the host's, or a tensor of a `std::mdspan`, with no copy, on the CPU device or the
/// simulator. Without an owner, dropping the last handle waits for the work on it.
template <detail::HostRange Range>
[[nodiscard]] auto adopt_host_memory(const Device& device, Range&& values, Owner owner = {}) {
    static_assert(std::ranges::enable_borrowed_range<std::remove_cvref_t<Range>> || std::is_lvalue_reference_v<Range>,
                  "cubex: a temporary container would be gone before its memory is used: name it, or use upload");
    using T = std::remove_pointer_t<decltype(std::data(values))>;
    const auto elements = detail::Elements::of<T>(std::size(values));
    return detail::adopted<T>(
        detail::adopt_pointer(device, Backend::cpu, std::data(values), elements, std::move(owner)));
}

/// A tensor of a `std::mdspan`, or of anything with its `data_handle`, `rank`, `extent` and `stride`, with no copy.
template <detail::Mdspan Span>
    requires(!detail::HostRange<Span>)
[[nodiscard]] auto adopt_host_memory(const Device& device, const Span& span, Owner owner = {}) {
    using T = std::remove_pointer_t<std::remove_cvref_t<decltype(span.data_handle())>>;
    constexpr std::size_t rank = Span::rank();
    std::size_t shape[rank];
    std::size_t strides[rank];
    for (std::size_t axis = 0; axis < rank; ++axis) {
        shape[axis] = static_cast<std::size_t>(span.extent(axis));
        strides[axis] = detail::checked_stride(static_cast<i64>(span.stride(axis)), shape[axis]);
    }
    const auto elements = detail::Elements::of<T>(detail::tensor_span(shape, strides, ~std::size_t{0}));
    return detail::adopted<T, rank>(
        detail::adopt_pointer(device, Backend::cpu, span.data_handle(), elements, std::move(owner)),
        shape,
        strides);
}

/// The host's pointer to a buffer or a view of the CPU device, of the simulator or of pinned memory. Wait for its work
/// before using it.
template <class Memory> [[nodiscard]] auto* host_pointer(Memory&& memory) {
    using T = detail::Lent<Memory>;
    return static_cast<T*>(detail::host_address(detail::lent_region(std::forward<Memory>(memory))));
}

}  // namespace cubex
