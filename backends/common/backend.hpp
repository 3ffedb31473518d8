// All that a back end implements. Arguments arrive checked, and every function may be called from any thread.
#pragma once
#include <array>
#include <cubex/runtime/launch.hpp>
#include <memory>
#include <string>
#include <vector>

namespace cubex::detail {

class OpenDevice;

using Triple = std::array<u32, 3>;

// Device memory, aligned to at least 16 bytes. Its destructor must not free it before the work queued so far has ended.
class Allocation {
public:
    Allocation() = default;
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    virtual ~Allocation() = default;

    u64 address = 0;
    u64 bytes = 0;                 // set by the common code
    OpenDevice* device = nullptr;  // likewise
};

// An image that the driver has loaded.
class Program {
public:
    Program() = default;
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;
    virtual ~Program() = default;

    u32 max_cube_units = ~0U;  // for a kernel that cannot have the device's largest cube
};

// One grid within the device's limits.
struct Dispatch {
    const Program& program;
    Triple count;
    Triple dim;
    std::span<const std::byte> block;
};

// Work happens in the order of the calls, and sees the writes of all earlier work. No region is empty.
class Queue {
public:
    Queue() = default;
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;
    virtual ~Queue() = default;

    virtual void dispatch(const Dispatch& work) = 0;
    virtual void copy(Region source, Region destination) = 0;
    // Zeroes whole 32-bit words.
    virtual void clear(Region destination) = 0;
    // Both have finished with the host's memory when they return.
    virtual void write(Region destination, const void* source) = 0;
    virtual void read(Region source, void* destination) = 0;
    virtual void finish() = 0;
};

// The driver's state for one device. It outlives its allocations and programs.
class Context {
public:
    Context() = default;
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    virtual ~Context() = default;

    virtual Queue& queue() = 0;
    // `bytes` is not zero. Returns null if the device is out of memory.
    virtual std::unique_ptr<Allocation> allocate(u64 bytes) = 0;
    virtual std::unique_ptr<Program> load(const Variant& variant, const Image& image, Triple dim) = 0;
};

// What decides whether a variant fits, beyond the public properties.
struct Capabilities {
    u32 architecture = 0;           // as in Image
    u32 features = 0;               // a set of Feature
    u32 plane_sizes = 0;            // the powers of two that a variant may ask for, as a set
    bool program_per_cube = false;  // whether a program serves only the CubeDim that it was loaded for
};

// A device as its driver lists it. It holds no context, and lasts as long as the process.
class Adapter {
public:
    Adapter() = default;
    Adapter(const Adapter&) = delete;
    Adapter& operator=(const Adapter&) = delete;
    virtual ~Adapter() = default;

    virtual std::unique_ptr<Context> open() = 0;

    // For messages: vulkan:0 (llvmpipe).
    [[nodiscard]] std::string label() const { return id + " (" + name + ")"; }

    Backend backend = Backend::cuda;
    std::string id;  // set by the common code
    std::string name;
    DeviceProperties properties;
    Capabilities capabilities;
};

struct Listing {
    std::vector<std::unique_ptr<Adapter>> adapters;  // the best first
    std::string problem;                             // why there are none, or why some were passed over
};

// Each loads its driver, and is called once.
Listing list_cuda_devices();
Listing list_vulkan_devices();
Listing list_cpu_devices();
Listing list_sim_devices();

}  // namespace cubex::detail
