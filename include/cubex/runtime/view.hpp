// A borrowed run of elements in device memory.
#pragma once
#include <bit>
#include <cubex/runtime/region.hpp>

namespace cubex {

class Stream;
template <class T> class Buffer;

/// Part or all of a `Buffer`, which must outlive it. Kernels only read a `View<const T>`.
template <class T> class View {
public:
    using value_type = std::remove_const_t<T>;

    View() = default;
    View(Buffer<value_type>& buffer) : region_(buffer.region_) {}
    View(const Buffer<value_type>& buffer)
        requires std::is_const_v<T>
        : region_(buffer.region_) {}
    template <class Writable>
        requires(std::is_const_v<T> && std::is_same_v<Writable, value_type>)
    View(View<Writable> writable) : region_(writable.region_) {}

    [[nodiscard]] std::size_t size() const { return region_.bytes / sizeof(T); }
    [[nodiscard]] bool empty() const { return region_.bytes == 0; }

    [[nodiscard]] View view() const { return *this; }
    /// `count` elements from `offset`. Throws if they pass the end.
    [[nodiscard]] View view(std::size_t offset, std::size_t count) const {
        return View(detail::subregion(region_, sizeof(T), offset, count));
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
    friend class Stream;
    friend struct detail::Internals;

    explicit View(detail::Region region) : region_(region) {}

    [[nodiscard]] std::vector<value_type> host_elements() const {
        if constexpr (std::is_default_constructible_v<value_type>) {
            return std::vector<value_type>(size());
        } else {
            const u8 zeros[sizeof(T)] = {};
            return std::vector<value_type>(size(), std::bit_cast<value_type>(zeros));
        }
    }

    detail::Region region_;
};

namespace detail {

template <class Memory> struct Lender {
    static_assert(
        !requires(Memory& tensor) { tensor.strides(); },
        "cubex: this takes a buffer or a view, and would ignore a tensor's strides. Pass its storage(), or "
        "use cubex::ops::copy or fill");

    template <class T> static std::type_identity<T> of(View<T>);
    using Element = typename decltype(of(std::declval<Memory&>().view()))::type;
};

// What a `Buffer` or a `View` lends: a const buffer lends const elements.
template <class Memory> using Lent = typename Lender<Memory>::Element;
template <class Memory> using ViewOf = View<Lent<Memory>>;

}  // namespace detail
}  // namespace cubex
