// Owned device memory.
#pragma once
#include <cubex/runtime/view.hpp>

namespace cubex {

class Device;

/// Elements in device memory, from `Device::allocate` or `Device::upload`. A buffer keeps its device open, and may be
/// dropped while work on it is queued. Moving it leaves its views valid.
template <class T> class Buffer {
    static_assert(std::is_trivially_copyable_v<T>, "cubex: the elements of a Buffer must be trivially copyable");
    static_assert(!std::is_const_v<T>, "cubex: for read-only elements use const Buffer<T> or View<const T>");

public:
    using value_type = T;

    Buffer() = default;
    Buffer(const Buffer&) = delete;
    Buffer(Buffer&& other) noexcept : region_(other.take()) {}
    Buffer& operator=(const Buffer&) = delete;
    Buffer& operator=(Buffer&& other) noexcept {
        const detail::Region taken = other.take();
        detail::release(region_.allocation);
        region_ = taken;
        return *this;
    }
    ~Buffer() { detail::release(region_.allocation); }

    [[nodiscard]] std::size_t size() const { return view().size(); }
    [[nodiscard]] bool empty() const { return view().empty(); }

    [[nodiscard]] View<T> view() { return *this; }
    [[nodiscard]] View<const T> view() const { return *this; }
    /// `count` elements from `offset`. Throws if they pass the end.
    [[nodiscard]] View<T> view(std::size_t offset, std::size_t count) { return view().view(offset, count); }
    [[nodiscard]] View<const T> view(std::size_t offset, std::size_t count) const { return view().view(offset, count); }

    /// Waits for all work that writes the buffer, and copies it to the host.
    [[nodiscard]] std::vector<T> download() const { return view().download(); }

private:
    template <class> friend class View;
    friend class Device;

    explicit Buffer(detail::Region region) : region_(region) {}

    detail::Region take() noexcept {
        const detail::Region taken = region_;
        region_ = {};
        return taken;
    }

    detail::Region region_;
};

}  // namespace cubex
