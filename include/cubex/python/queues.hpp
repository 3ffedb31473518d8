// The stream of a call from Python, and the memory that it is lent.
#pragma once
#include <cubex/interop/cuda.hpp>
#include <cubex/python/arrays.hpp>
#include <map>

namespace cubex::detail::python {

struct Queue {
    // A call waits for its work, or else the array's own library keeps it until that has ended. So nothing is tracked.
    [[nodiscard]] Region lend(const void* first, std::size_t bytes) const {
        return {everything.get(), reinterpret_cast<u64>(first), bytes};
    }

    Stream stream;
    Share everything;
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
        thread_local const Queue own{host.make_stream(), address_space(host)};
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
