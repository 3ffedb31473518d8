// Finding a device, and allocating its memory.
#pragma once
#include <cubex/runtime/buffer.hpp>
#include <cubex/runtime/geometry.hpp>
#include <initializer_list>
#include <string>
#include <string_view>

namespace cubex {
namespace detail {
class DeviceState;
}

class Stream;

enum class Backend : u8 { cuda, vulkan, cpu, sim };

struct DeviceProperties {
    u32 cores = 0;           ///< multiprocessors; an estimate where the driver does not say
    u32 plane_size = 0;      ///< units in a plane, unless a kernel asks for another size
    u32 max_cube_units = 0;  ///< units in a cube, over all three axes
    CubeDim max_cube_dim;
    CubeCount max_cube_count;  ///< of one dispatch; a larger launch is split
    u32 shared_bytes = 0;      ///< shared memory for one cube
    u64 memory_bytes = 0;
    u64 max_allocation_bytes = 0;
    std::string architecture;  ///< such as "sm_90", "spirv1.6" or "avx2"
    bool is_gpu = false;
};

/// A shared handle, cheap to copy and safe to use from many threads. The driver's context is made when memory or the
/// stream is first asked for, and lasts while any handle, stream or buffer of the device does.
class Device {
public:
    /// What `CUBEX_DEVICE` names; or else the first of CUDA, a Vulkan GPU, and the CPU.
    [[nodiscard]] static Device best();
    /// Every usable device but the simulator, the best first. A GPU appears once for each back end that reaches it.
    [[nodiscard]] static std::vector<Device> all();
    /// The device "cuda", "vulkan", "cpu" or "sim", with an optional ":index".
    [[nodiscard]] static Device open(std::string_view id);

    // Moving copies, so that a handle is never empty.
    Device(const Device& other) noexcept;
    Device& operator=(const Device& other) noexcept;
    ~Device();

    /// What `open` takes, such as "vulkan:0".
    [[nodiscard]] const std::string& id() const;
    /// The driver's name for it, such as "NVIDIA H100 80GB HBM3".
    [[nodiscard]] const std::string& name() const;
    [[nodiscard]] Backend backend() const;
    [[nodiscard]] const DeviceProperties& properties() const;
    [[nodiscard]] const Stream& stream() const;

    /// `count` uninitialised elements.
    template <class T> [[nodiscard]] Buffer<T> allocate(std::size_t count) const {
        return Buffer<T>(acquire(count, sizeof(T), nullptr));
    }

    /// A buffer that holds a copy of a contiguous range.
    template <detail::HostRange Range> [[nodiscard]] auto upload(const Range& values) const {
        using T = detail::HostElement<Range>;
        return Buffer<T>(acquire(std::size(values), sizeof(T), std::data(values)));
    }
    template <class T> [[nodiscard]] Buffer<T> upload(std::initializer_list<T> values) const {
        return Buffer<T>(acquire(values.size(), sizeof(T), values.begin()));
    }
    template <std::same_as<bool> T, class Allocator>
    [[nodiscard]] Buffer<T> upload(const std::vector<T, Allocator>& values) const {
        const std::vector<u8> bytes(values.begin(), values.end());
        return Buffer<T>(acquire(bytes.size(), 1, bytes.data()));
    }

    friend bool operator==(const Device& a, const Device& b) { return a.state_ == b.state_; }

private:
    friend class Stream;
    friend class detail::DeviceState;

    Device(detail::DeviceState& state, bool owns) noexcept : state_(&state), owns_(owns) {}

    [[nodiscard]] detail::Region acquire(u64 count, u64 element_bytes, const void* contents) const;

    detail::DeviceState* state_;
    bool owns_ = true;  // false only inside the device's own stream, which would otherwise keep it open for ever
};

}  // namespace cubex
