// The memory of work that is recorded now, and runs later: in a graph, a capture or the caller's command buffer.
#pragma once
#include <map>
#include <mutex>
#include <unordered_map>

#include "common/hold.hpp"

namespace cubex::detail {

class Keep {
public:
    explicit Keep(const Device& device) : device_(device) {}

    void add(const Allocation& allocation);
    // Only once the recording is complete.
    [[nodiscard]] const auto& held() const { return held_; }

    // Scratch memory that earlier work of this recording is done with, or nothing.
    Hold take_spare(u64 bytes);
    void add_spare(Hold scratch);

    // Set, by any thread, once the work can no longer run.
    std::atomic<bool> ended = false;

private:
    Device device_;  // whose programs the work needs
    std::mutex mutex_;
    std::unordered_map<const Allocation*, Hold> held_;
    std::multimap<u64, Hold> spare_;
};

}  // namespace cubex::detail
