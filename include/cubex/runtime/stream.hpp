// The order in which a device works.
#pragma once
#include <cubex/runtime/device.hpp>
#include <cubex/runtime/event.hpp>

namespace cubex {

/// A queue of launches and copies, which run in order, as on a CUDA stream. It is a shared handle, and keeps its device
/// open.
///
/// `allocate<T>(count)` and `upload(values)` make a `Buffer`, as those of `Device` do. They are stream-ordered, and
/// reuse at once memory that was dropped after use on this stream alone.
class Stream : public detail::Allocates<Stream> {
public:
    // Moving copies, so that a handle is never empty.
    Stream(const Stream&) = default;
    Stream& operator=(const Stream& other) noexcept;
    ~Stream() = default;

    /// The device that runs this stream's work.
    [[nodiscard]] const Device& device() const& { return device_; }
    [[nodiscard]] Device device() const&& { return device_; }

    /// Waits for the work queued so far, shows what its kernels printed, and throws if one of them failed.
    void synchronize() const;
    /// Starts the work queued so far, which Vulkan may otherwise hold back to batch it with more.
    void flush() const;

    /// Records an event, which marks the end of the work queued so far.
    [[nodiscard]] Event event() const;
    /// Has this stream's later work wait for the event. The host waits too only if the event is another device's.
    void wait(const Event& event) const;

    /// Queues a copy between equally long buffers or views, pinned or not, which must not partly overlap. One of them
    /// may be another device's, and then the call waits.
    template <class Source, class Destination> void copy(const Source& source, Destination&& destination) const {
        using T = typename detail::ViewOf<const Source>::value_type;
        static_assert(std::is_same_v<detail::ViewOf<Destination>, View<T>>,
                      "cubex: the destination of a copy must be writable, and have the source's element type");
        copy_bytes(source.view().region_, destination.view().region_, sizeof(T));
    }

    /// Queues a fill (memset) of every element of a buffer or a view with `value`.
    template <class Destination>
    void fill(Destination&& destination, const typename detail::ViewOf<Destination>::value_type& value) const {
        using T = typename detail::ViewOf<Destination>::value_type;
        static_assert(std::is_same_v<detail::ViewOf<Destination>, View<T>>,
                      "cubex: the destination of a fill must be writable");
        fill_bytes(destination.view().region_, &value, sizeof(T));
    }

    /// A host-to-device copy: fills a buffer or a view from an equally long contiguous range, braced list or
    /// `std::vector<bool>`, which is free for reuse on return. It may wait.
    template <class Destination, detail::HostRange Range>
    void write(Destination&& destination, const Range& values) const {
        using T = detail::HostElement<Range>;
        static_assert(std::is_same_v<detail::ViewOf<Destination>, View<T>>,
                      "cubex: the destination of a write must be writable, and have the range's element type");
        write_bytes(destination.view().region_, std::data(values), std::size(values), sizeof(T));
    }
    template <class Destination>
    void write(Destination&& destination,
               std::initializer_list<typename detail::ViewOf<Destination>::value_type> values) const {
        write<Destination&, decltype(values)>(destination, values);
    }
    template <std::same_as<bool> T, class Allocator>
    void write(const std::type_identity_t<View<T>>& destination, const std::vector<T, Allocator>& values) const {
        const std::vector<u8> bytes(values.begin(), values.end());
        write_bytes(destination.region_, bytes.data(), bytes.size(), 1);
    }

    /// A device-to-host copy: waits for this stream, and copies a buffer or a view into an equally long contiguous
    /// range.
    template <class Source, detail::HostRange Range> void read(const Source& source, Range&& values) const {
        using T = typename detail::ViewOf<const Source>::value_type;
        static_assert(std::is_same_v<decltype(std::data(values)), T*>,
                      "cubex: the destination of a read must be writable, and have the source's element type");
        read_bytes(source.view().region_, std::data(values), std::size(values), sizeof(T));
    }

    /// Queues the work of a graph that this device recorded. Replays of one graph never overlap.
    void replay(const Graph& graph) const;

    /// Whether two handles are of the same stream.
    friend bool operator==(const Stream& a, const Stream& b) { return a.state_ == b.state_; }

private:
    friend class detail::Allocates<Stream>;
    friend class Device;
    friend struct detail::Internals;

    // The default stream's own handle.
    Stream(detail::DeviceState& device, detail::StreamState* state)
        : device_(device, false), state_(std::shared_ptr<void>(), state) {}
    Stream(const Device& device, std::shared_ptr<detail::StreamState> state)
        : device_(device), state_(std::move(state)) {}

    [[nodiscard]] detail::Region acquire(u64 count, u64 element_bytes, const void* contents) const;
    void copy_bytes(detail::Region source, detail::Region destination, u64 element_bytes) const;
    void fill_bytes(detail::Region destination, const void* value, u64 element_bytes) const;
    void write_bytes(detail::Region destination, const void* source, u64 count, u64 element_bytes) const;
    void read_bytes(detail::Region source, void* destination, u64 count, u64 element_bytes) const;

    Device device_;  // first, so that it outlives the state
    std::shared_ptr<detail::StreamState> state_;
};

}  // namespace cubex
