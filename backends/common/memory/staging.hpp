// Transfers between the device and the host's ordinary memory, through a little pinned memory.
#pragma once
#include <deque>
#include <mutex>

#include "common/backend.hpp"

namespace cubex::detail {

// The host works on one slab while the device works on another. A device whose memory is the host's needs none.
class Staging {
public:
    explicit Staging(OpenDevice& device) : device_(device) {}

    // Has the driver make now what the first transfer would wait for.
    void prime(StreamState& stream);

    // Both are done with the host's memory when they return. `write` gives the end of its work, unless that has passed.
    SharedMark write(Queue& queue, Region destination, const std::byte* source);
    void read(Queue& queue, Region source, std::byte* destination);

private:
    struct Slab {
        std::unique_ptr<Allocation> memory;
        u64 used = 0;
        std::deque<SharedMark> readers;  // of what is used
    };
    // Room in a slab that nobody else has meanwhile.
    class Lease;

    std::unique_ptr<Slab> take(u64 bytes);

    OpenDevice& device_;
    std::mutex mutex_;
    std::deque<std::unique_ptr<Slab>> slabs_;  // the longest unused first
};

}  // namespace cubex::detail
