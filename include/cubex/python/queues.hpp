// The stream of a call from Python, and the memory that it is lent.
#pragma once
#include <cubex/interop/cuda.hpp>
#include <cubex/python/arrays.hpp>
#include <map>

namespace cubex::detail::python {

struct Queue {
    // The array's own library keeps it until the work of this stream has ended, so a GPU need track nothing. A region
    // of the host comes with a share, and dropping that waits.
    [[nodiscard]] std::pair<Region, Share> lend(const void* first, std::size_t bytes) const {
        if (everything != nullptr) return {{everything.get(), reinterpret_cast<u64>(first), bytes}, nullptr};
        const Region region = adopt_pointer(stream.device(), Backend::cpu, first, {bytes, 1, 1}, {});
        return {region, Share(region.allocation, release)};
    }

    Stream stream;
    Share everything{};
};

// Those of GPUs. They stay, and keep their devices open. The GIL guards them.
inline std::map<std::pair<int, void*>, Queue>& queues() {
    static std::map<std::pair<int, void*>, Queue> all;
    return all;
}

inline const Queue& queue_for(ForeignPlace place, void* handle) {
    if (place.type != on_cuda) {
        // A thread has a stream of its own, so that it hears of its own kernels' failures and no other's.
        static const Device host = Device::open("cpu");
        thread_local const Queue own{host.make_stream()};
        return own;
    }
    const std::pair key(place.index, handle);
    if (const auto known = queues().find(key); known != queues().end()) return known->second;
    const Device device = Device::open("cuda:" + std::to_string(place.index));
    Queue made{adopt_cuda_stream(device, static_cast<CUstream_st*>(handle)), address_space(device)};
    return queues().emplace(key, std::move(made)).first->second;
}

inline void wait_for(const Stream& stream) {
    const nb::gil_scoped_release others_may_run;
    stream.synchronize();
}

}  // namespace cubex::detail::python
