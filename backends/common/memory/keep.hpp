// The memory of work that is recorded now, and runs later: in a graph, a capture or the caller's command buffer.
#pragma once
#include <map>
#include <mutex>
#include <unordered_map>

#include <set>
#include <tuple>
#include "common/memory/hold.hpp"

namespace cubex::detail {

class Keep {
public:
    explicit Keep(const Device& device) : device_(device) {}

    void add(const Allocation& allocation);
    // Only once the recording is complete.
    [[nodiscard]] const auto& held() const { return held_; }

    // Only a graph notes these.
    void add_written(Region region);
    void add_written(const Keep& complete);
    [[nodiscard]] bool writes(Region region);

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
    std::set<std::tuple<const Allocation*, u64, u64>> written_;  // the first byte of each, and its end
};

// Marks the time in which this thread records a graph.
class OpenRecording {
public:
    explicit OpenRecording(Keep& keep);
    OpenRecording(const OpenRecording&) = delete;
    OpenRecording& operator=(const OpenRecording&) = delete;
    ~OpenRecording();

    // Throws if one of them writes there: the host would get what the memory held before.
    static void refuse_read(Region source);

private:
    Keep& keep_;
    const OpenRecording* outer_;
};

}  // namespace cubex::detail
