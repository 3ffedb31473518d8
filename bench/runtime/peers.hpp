// The same small kernel, written by hand and launched by the drivers' own calls.
#pragma once
#include <cubex/runtime.hpp>

namespace bench {

class Peer {
public:
    Peer() = default;
    Peer(const Peer&) = delete;
    Peer& operator=(const Peer&) = delete;
    virtual ~Peer() = default;

    virtual void load() = 0;
    /// Starts so many launches, one after another.
    virtual void launch(int count) = 0;
    virtual void wait() = 0;
    /// Allocates device memory in the driver's quickest way, and frees it.
    virtual void allocate(std::size_t bytes) = 0;
};

class CudaPeer : public Peer {
public:
    virtual void record(int launches) = 0;
    virtual void replay() = 0;
    /// Between its own pinned and device memory, which the first call makes.
    virtual void transfer(std::size_t bytes, bool up) = 0;
};

/// Each adds to the 32 elements of `y`.
std::unique_ptr<CudaPeer> cuda_peer(const cubex::Device& device, cubex::View<cubex::u32> y);
std::unique_ptr<Peer> vulkan_peer(const cubex::Device& device, cubex::View<cubex::u32> y);

inline std::unique_ptr<Peer> peer(const cubex::Device& device, cubex::View<cubex::u32> y) {
    if (device.backend() == cubex::Backend::cuda) return cuda_peer(device, y);
    return vulkan_peer(device, y);
}

}  // namespace bench
