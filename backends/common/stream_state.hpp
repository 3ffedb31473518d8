// What stands behind a Stream handle.
#pragma once
#include "common/backend.hpp"
#include "common/kernel_log.hpp"
#include "common/scratch_pool.hpp"

namespace cubex::detail {

class StreamState {
public:
    StreamState(OpenDevice& owner, Queue& work);

    // The last synchronisation, when nobody is left to catch an error: it goes to stderr.
    void wind_down() noexcept;

    OpenDevice& device;
    Queue& queue;
    KernelLog log;
    ScratchPool scratch;
    const Stream handle;  // does not count as a user of the device, though its copies do
};

}  // namespace cubex::detail
