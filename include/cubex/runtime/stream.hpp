// The order in which a device works.
#pragma once
#include <cubex/runtime/device.hpp>

namespace cubex {
namespace detail {
class StreamState;
}

/// A queue of launches and copies, which happen in order. It is a shared handle, and keeps its device open.
class Stream {
public:
    [[nodiscard]] const Device& device() const { return device_; }

    /// Waits for the work queued so far, shows what its kernels printed, and throws if one of them failed.
    void synchronize() const;

    /// Queues a copy between buffers or views of this device. They must be equally long, and must not partly overlap.
    template <class Source, class Destination> void copy(const Source& source, Destination&& destination) const {
        using T = typename detail::ViewOf<const Source>::value_type;
        static_assert(std::is_same_v<detail::ViewOf<Destination>, View<T>>,
                      "cubex: the destination of a copy must be writable, and have the source's element type");
        copy_bytes(source.view().region_, destination.view().region_, sizeof(T));
    }

    /// Fills a buffer or a view from an equally long contiguous range, which is free for reuse on return. May wait.
    template <class Destination, detail::HostRange Range>
    void write(Destination&& destination, const Range& values) const {
        using T = detail::HostElement<Range>;
        static_assert(std::is_same_v<detail::ViewOf<Destination>, View<T>>,
                      "cubex: the destination of a write must be writable, and have the range's element type");
        write_bytes(destination.view().region_, std::data(values), std::size(values), sizeof(T));
    }
    template <std::same_as<bool> T, class Allocator>
    void write(std::type_identity_t<View<T>> destination, const std::vector<T, Allocator>& values) const {
        const std::vector<u8> bytes(values.begin(), values.end());
        write_bytes(destination.region_, bytes.data(), bytes.size(), 1);
    }

    friend bool operator==(const Stream& a, const Stream& b) { return a.state_ == b.state_; }

private:
    friend class detail::StreamState;
    friend struct detail::Internals;

    Stream(detail::DeviceState& device, detail::StreamState& state) : device_(device, false), state_(&state) {}

    void copy_bytes(detail::Region source, detail::Region destination, u64 element_bytes) const;
    void write_bytes(detail::Region destination, const void* source, u64 count, u64 element_bytes) const;

    Device device_;
    detail::StreamState* state_;
};

}  // namespace cubex
