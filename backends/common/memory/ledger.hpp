// What the common code knows of an allocation. Back ends leave it alone.
#pragma once
#include <atomic>
#include <cubex/ir/elements.hpp>
#include <memory>

namespace cubex::detail {

class Mark;
class StreamState;

struct Ledger {
    std::atomic<u32> holders = 1;
    // The stream that it was allocated on, if any, and the bits of the others that have used it.
    std::shared_ptr<StreamState> home;
    std::atomic<u64> visitors = 0;

    // Whether `home` may still hold its upload, or work of its last owner. Other streams must wait for that.
    std::atomic<bool> unsettled = false;
    std::shared_ptr<Mark> ready;  // the end of that work, if known; under the pool's lock
    u64 epoch = 0;                // of `home`, when its last owner dropped it

    u64 capacity = 0;  // of a block of the pool, and otherwise 0
    std::shared_ptr<const void> owner;
    bool is_adopted = false;
    bool waits_when_dropped = false;
};

}  // namespace cubex::detail
