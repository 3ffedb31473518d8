// A borrowed run of elements in device memory.
#pragma once
#include <bit>
#include <cubex/runtime/region.hpp>

namespace cubex {

class Stream;
template <class T> class Buffer;

/// Borrows a contiguous part or all of a `Buffer`, which must outlive it. A view of a temporary buffer keeps the
/// memory, as do all that are made from it. Kernels only read a `View<const T>`.
template <class T> class View {
public:
    /// The type of the elements, without const.
    using value_type = std::remove_const_t<T>;

    /// An empty view. A `Buffer` converts implicitly to a view of all its elements, and a const buffer or a writable
    /// view to a `View<const T>`.
    View() = default;
    View(Buffer<value_type>& buffer) : region_(buffer.region_) {}
    View(const Buffer<value_type>& buffer)
        requires std::is_const_v<T>
        : region_(buffer.region_) {}
    View(const Buffer<value_type>&& temporary)
        requires std::is_const_v<T>
        : View(temporary.region_, detail::keep_alive(temporary.region_)) {}
    template <class Writable>
        requires(std::is_const_v<T> && std::is_same_v<Writable, value_type>)
    View(View<Writable> writable) : View(writable.region_, std::move(writable.share_)) {}

    /// The number of elements.
    [[nodiscard]] std::size_t size() const { return region_.bytes / sizeof(T); }
    /// Whether it has no elements.
    [[nodiscard]] bool empty() const { return region_.bytes == 0; }

    /// A view of all the elements, or of `count` from `offset`, which throws if they pass the end.
    [[nodiscard]] View view() const { return *this; }
    [[nodiscard]] View view(std::size_t offset, std::size_t count) const {
        return View(detail::subregion(region_, sizeof(T), offset, count), share_);
    }

    /// Waits for all work that writes these elements, and copies them to the host.
    [[nodiscard]] std::vector<value_type> download() const {
        if constexpr (std::is_same_v<value_type, bool>) {
            std::vector<u8> bytes(size());
            detail::download(region_, bytes.data());
            return {bytes.begin(), bytes.end()};
        } else {
            std::vector<value_type> values = host_elements();
            detail::download(region_, values.data());
            return values;
        }
    }

private:
    template <class> friend class View;
    template <class> friend class Buffer;
    friend class Stream;
    friend struct detail::Internals;

    View(detail::Region region, detail::Share share) : region_(region), share_(std::move(share)) {}

    [[nodiscard]] std::vector<value_type> host_elements() const {
        if constexpr (std::is_default_constructible_v<value_type>) {
            return std::vector<value_type>(size());
        } else {
            const u8 zeros[sizeof(T)] = {};
            return std::vector<value_type>(size(), std::bit_cast<value_type>(zeros));
        }
    }

    detail::Region region_;
    detail::Share share_;  // null if it only borrows
};

namespace detail {

template <class T> std::type_identity<T> element_of_view(const View<T>&);

// What a `Buffer`, a `View` or a `Tensor` lends: a const buffer lends const elements.
template <class Memory> using Lent = typename decltype(detail::element_of_view(std::declval<Memory&>().view()))::type;
template <class Memory> using ViewOf = View<Lent<Memory>>;

}  // namespace detail
}  // namespace cubex
