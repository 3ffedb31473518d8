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
    /// `count` uninitialised elements, from the pool.
    template <class T> [[nodiscard]] Buffer<T> allocate(std::size_t count) const { return make<T>(count, nullptr); }

    /// A buffer that holds a copy of a contiguous range, which is free for reuse on return.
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

/// A shared handle, cheap to copy and safe to use from many threads. The driver's context is made when it is first
/// needed, and lasts while any handle, stream, event, graph or buffer of the device does.
class Device : public detail::Allocates<Device> {
public:
    /// What `CUBEX_DEVICE` names; or else the first of CUDA, a Vulkan GPU and the CPU that the program has code for.
    [[nodiscard]] static Device best();
    /// Every usable device but the simulator, the best first. A GPU appears once for each back end that reaches it.
    [[nodiscard]] static std::vector<Device> all();
    /// The device "cuda", "vulkan", "cpu" or "sim", with an optional ":index".
    [[nodiscard]] static Device open(std::string_view id);

    // Moving copies, so that a handle is never empty.
    Device(const Device& other) noexcept;
    Device& operator=(const Device& other) noexcept;
    ~Device();

    /// What `open` takes, such as "vulkan:0". It lasts as long as the process, as do the name and the properties.
    [[nodiscard]] const std::string& id() const;
    /// The driver's name for it, such as "NVIDIA H100 80GB HBM3".
    [[nodiscard]] const std::string& name() const;
    [[nodiscard]] Backend backend() const;
    [[nodiscard]] const DeviceProperties& properties() const;

    /// The default stream, on which `allocate` and `upload` work.
    [[nodiscard]] const Stream& stream() const&;
    /// That of a temporary device is a handle of its own, which keeps the device open.
    [[nodiscard]] Stream stream() const&&;
    /// Another stream, whose work may overlap that of the rest.
    [[nodiscard]] Stream make_stream() const;
    /// Synchronises every stream.
    void synchronize() const;

    /// Calls `body(stream)` with a stream that runs nothing, and gives what was queued there as a graph.
    template <class Body> [[nodiscard]] Graph record(Body&& body) const {
        const auto call = [&](const Stream& recording) { body(recording); };
        return record_call(&call, [](const void* erased, const Stream& recording) {
            (*static_cast<decltype(&call)>(erased))(recording);
        });
    }

    /// `count` uninitialised elements of host memory that the device reaches directly. It is slow to make.
    template <class T> [[nodiscard]] PinnedBuffer<T> allocate_pinned(std::size_t count) const {
        return PinnedBuffer<T>(acquire_pinned(count, sizeof(T)));
    }

    [[nodiscard]] MemoryStatistics memory() const;
    /// From now on an allocation throws rather than have the pool hold more than this, also if the device is reopened.
    void set_memory_limit(u64 bytes) const;
    /// Waits for the work on buffers that were dropped, and gives the driver all that the pool can spare.
    void trim() const;

    /// Whether launchers measure their variants and take the fastest. It starts as `CUBEX_TUNE` says, or off.
    void set_tuning(bool on) const;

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
