// Owned device memory.
#pragma once
#include <cubex/runtime/view.hpp>

namespace cubex {

class Device;
namespace detail {
template <class> class Allocates;
}
template <class T> class PinnedBuffer;

/// Owns elements in device memory, from the `allocate` or `upload` of a device or a stream. It keeps its device open,
/// and may be dropped while work on it is queued. It is move-only, and moving it leaves its views valid.
template <class T> class Buffer {
    static_assert(std::is_trivially_copyable_v<T>, "cubex: the elements of a Buffer must be trivially copyable");
    static_assert(!std::is_const_v<T>, "cubex: for read-only elements use const Buffer<T> or View<const T>");

public:
    /// The type of the elements.
    using value_type = T;

    /// An empty buffer, of no device.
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

    /// The number of elements.
    [[nodiscard]] std::size_t size() const { return view().size(); }
    /// Whether it has no elements.
    [[nodiscard]] bool empty() const { return view().empty(); }

    /// A `View` of all the elements, or of `count` from `offset`, which throws if they pass the end. That of a const
    /// buffer is read-only, and that of a temporary keeps the memory.
    [[nodiscard]] View<T> view() & { return *this; }
    [[nodiscard]] View<const T> view() const& { return *this; }
    [[nodiscard]] View<T> view() && { return kept(); }
    [[nodiscard]] View<const T> view() const&& { return kept(); }
    [[nodiscard]] View<T> view(std::size_t offset, std::size_t count) & { return view().view(offset, count); }
    [[nodiscard]] View<const T> view(std::size_t offset, std::size_t count) const& {
        return view().view(offset, count);
    }
    [[nodiscard]] View<T> view(std::size_t offset, std::size_t count) && { return kept().view(offset, count); }
    [[nodiscard]] View<const T> view(std::size_t offset, std::size_t count) const&& {
        return kept().view(offset, count);
    }

    /// Waits for all work that writes the buffer, and copies it to the host.
    [[nodiscard]] std::vector<T> download() const { return view().download(); }

private:
    template <class> friend class View;
    template <class> friend class PinnedBuffer;
    template <class> friend class detail::Allocates;

    explicit Buffer(detail::Region region) : region_(region) {}

    [[nodiscard]] View<T> kept() const { return {region_, detail::keep_alive(region_)}; }

    detail::Region take() noexcept {
        const detail::Region taken = region_;
        region_ = {};
        return taken;
    }

    detail::Region region_;
};

/// A buffer in pinned (page-locked) host memory, from `Device::allocate_pinned`. Kernels and `Stream::copy` reach it
/// directly and asynchronously, so the host must wait for that work before it touches the elements.
template <class T> class PinnedBuffer : public Buffer<T> {
public:
    /// An empty buffer, of no device.
    PinnedBuffer() = default;

    /// The host's pointer to the first element.
    [[nodiscard]] T* data() & { return static_cast<T*>(detail::host_address(this->region_)); }
    [[nodiscard]] const T* data() const& { return static_cast<const T*>(detail::host_address(this->region_)); }
    /// An iterator to the first element.
    [[nodiscard]] T* begin() & { return data(); }
    [[nodiscard]] const T* begin() const& { return data(); }
    /// An iterator past the last element.
    [[nodiscard]] T* end() & { return data() + this->size(); }
    [[nodiscard]] const T* end() const& { return data() + this->size(); }
    /// The element at that index, on the host, with no bounds check.
    T& operator[](std::size_t index) & { return data()[index]; }
    const T& operator[](std::size_t index) const& { return data()[index]; }
    T operator[](std::size_t index) const&& { return data()[index]; }

    // A pointer into a temporary buffer would dangle: give the buffer a name.
    void data() const&& = delete;
    void begin() const&& = delete;
    void end() const&& = delete;

private:
    friend class Device;

    explicit PinnedBuffer(detail::Region region) : Buffer<T>(region) {}
};

}  // namespace cubex
