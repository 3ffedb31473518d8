// Finding a device, and all that is made from one.
#pragma once
#include <cubex/runtime/buffer.hpp>
#include <cubex/runtime/graph.hpp>
#include <cubex/runtime/properties.hpp>
#include <initializer_list>
#include <string_view>

namespace cubex {
namespace detail {

class DeviceState;
class StreamState;

// The ways to make a buffer, for a class that has `acquire`.
template <class Self> class Allocates {
public:
    /// A buffer of `count` uninitialised elements, from the device's memory pool.
    template <class T> [[nodiscard]] Buffer<T> allocate(std::size_t count) const { return make<T>(count, nullptr); }

    /// A `Buffer` that holds a copy of a contiguous range, which is free for reuse on return.
    template <HostRange Range> [[nodiscard]] auto upload(const Range& values) const {
        return make<HostElement<Range>>(std::size(values), std::data(values));
    }
    template <class T> [[nodiscard]] Buffer<T> upload(std::initializer_list<T> values) const {
        return make<T>(values.size(), values.begin());
    }
    template <std::same_as<bool> T, class Allocator>
    [[nodiscard]] Buffer<T> upload(const std::vector<T, Allocator>& values) const {
        const std::vector<u8> bytes(values.begin(), values.end());
        return make<T>(bytes.size(), bytes.data());
    }

private:
    template <class T> Buffer<T> make(u64 count, const void* contents) const {
        return Buffer<T>(static_cast<const Self&>(*this).acquire(count, sizeof(T), contents));
    }
};

}  // namespace detail

class Stream;

/// A GPU, the CPU or the simulator. It is a shared handle, cheap to copy and safe to use from many threads. The
/// driver's context is made when it is first needed, and lasts while any handle, stream, event, graph or buffer of the
/// device does.
class Device : public detail::Allocates<Device> {
public:
    /// The device that `CUBEX_DEVICE` names; or else the first of CUDA, a Vulkan GPU and the CPU that the program has
    /// code for.
    [[nodiscard]] static Device best();
    /// Every usable device but the simulator, the best first. A GPU appears once for each back end that reaches it.
    [[nodiscard]] static std::vector<Device> all();
    /// Opens the device "cuda", "vulkan", "cpu" or "sim", with an optional index, as in "cuda:1". Throws if there is
    /// none.
    [[nodiscard]] static Device open(std::string_view id);

    // Moving copies, so that a handle is never empty.
    Device(const Device& other) noexcept;
    Device& operator=(const Device& other) noexcept;
    ~Device();

    /// The string that `open` takes for this device, such as "vulkan:0". The reference lasts as long as the process.
    [[nodiscard]] const std::string& id() const;
    /// The driver's name for the device, such as "NVIDIA H100 80GB HBM3". The reference lasts as long as the process.
    [[nodiscard]] const std::string& name() const;
    /// The back end that runs its kernels.
    [[nodiscard]] Backend backend() const;
    /// Its size, limits and features. The reference lasts as long as the process.
    [[nodiscard]] const DeviceProperties& properties() const;

    /// The default stream, on which `allocate` and `upload` work. That of a temporary device is a handle of its own,
    /// which keeps the device open.
    [[nodiscard]] const Stream& stream() const&;
    [[nodiscard]] Stream stream() const&&;
    /// Makes a new stream, whose work may overlap that of the others.
    [[nodiscard]] Stream make_stream() const;
    /// Waits for the work of every stream, shows what its kernels printed, and throws if one of them failed.
    void synchronize() const;

    /// Captures a graph, as a CUDA graph or Vulkan command buffers: calls `body(stream)` with a stream that runs
    /// nothing, and gives what was queued there, for `Stream::replay`.
    template <class Body> [[nodiscard]] Graph record(Body&& body) const {
        const auto call = [&](const Stream& recording) { body(recording); };
        return record_call(&call, [](const void* erased, const Stream& recording) {
            (*static_cast<decltype(&call)>(erased))(recording);
        });
    }

    /// Allocates `count` uninitialised elements of pinned memory, which is on the host and which the device reaches
    /// directly. It is a slow call.
    template <class T> [[nodiscard]] PinnedBuffer<T> allocate_pinned(std::size_t count) const {
        return PinnedBuffer<T>(acquire_pinned(count, sizeof(T)));
    }

    /// The memory pool's present and peak use.
    [[nodiscard]] MemoryStatistics memory() const;
    /// Caps the bytes that the memory pool holds, so that an allocation past them throws. The cap lasts for the rest of
    /// the process.
    void set_memory_limit(u64 bytes) const;
    /// Waits for the work on buffers that were dropped, and gives the driver all that the memory pool can spare.
    void trim() const;

    /// Turns autotuning on or off. With it, launchers time their variants and take the fastest. It starts as
    /// `CUBEX_TUNE` says, or off.
    void set_tuning(bool on) const;

    /// Whether two handles are of the same open device.
    friend bool operator==(const Device& a, const Device& b) { return a.state_ == b.state_; }

private:
    friend class Stream;
    friend class detail::Allocates<Device>;
    friend class detail::DeviceState;
    friend struct detail::Internals;

    Device(detail::DeviceState& state, bool owns) noexcept : state_(&state), owns_(owns) {}

    [[nodiscard]] detail::Region acquire(u64 count, u64 element_bytes, const void* contents) const;
    [[nodiscard]] detail::Region acquire_pinned(u64 count, u64 element_bytes) const;
    [[nodiscard]] Graph record_call(const void* body, void (*call)(const void*, const Stream&)) const;

    detail::DeviceState* state_;
    bool owns_ = true;  // false only inside the device's own stream, which would otherwise keep it open for ever
};

}  // namespace cubex
