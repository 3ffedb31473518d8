// A device's memory, from its allocation to the end of its last work.
//
// A block that only its own stream used is idle as soon as it is dropped, for that stream alone: what uses it next is
// queued behind what used it last. Anything else is retired, and goes back to the driver's pool once its work has
// ended.
#pragma once
#include <deque>
#include <map>
#include <mutex>

#include "common/memory/keep.hpp"

namespace cubex::detail {

class MemoryPool {
public:
    explicit MemoryPool(OpenDevice& device);
    MemoryPool(const MemoryPool&) = delete;
    MemoryPool& operator=(const MemoryPool&) = delete;

    // Both throw if the size overflows, passes a limit, or finds no room even after a trim. Without a home, the memory
    // is at once fit for any stream.
    Hold allocate(StreamState* home, u64 count, u64 element_bytes);
    Hold allocate_pinned(u64 count, u64 element_bytes);
    // Gives the same care to something that the pool did not make.
    Hold enrol(std::unique_ptr<Allocation> allocation, u64 bytes);
    // Holds it until it has ended.
    void lend(std::shared_ptr<Keep> keep);

    // What a stream other than the allocation's home must wait for before it uses it, or null.
    SharedMark readiness(const Allocation& allocation);

    void retire(std::unique_ptr<const Allocation> allocation) noexcept;
    // Retires the stream's idle blocks, and keeps no more for it.
    void close(StreamState& stream) noexcept;
    // Frees all whose work has ended.
    void sweep() noexcept { sweep(true); }
    void trim();

    MemoryStatistics statistics();
    void set_limit(u64 bytes);

private:
    using Owned = std::unique_ptr<const Allocation>;
    struct Retired {
        std::vector<SharedMark> marks;
        Owned allocation;
    };

    [[nodiscard]] u64 checked_size(u64 count, u64 element_bytes) const;
    [[noreturn]] void refuse(u64 count, u64 element_bytes, const std::string& reason) const;
    Allocation* reuse(const StreamState* home, u64 capacity, u64 bytes);
    Allocation* make(u64 capacity, u64 bytes);
    void count_use(u64 bytes);
    void shed();
    // Of one stream, or of all if it is null.
    void evict(const StreamState* stream) noexcept;
    void defer(Owned allocation, std::vector<SharedMark> marks) noexcept;
    void sweep(bool all) noexcept;
    // Waits, the oldest first, until no more than this is retired.
    void drain(u64 bytes);

    OpenDevice& device_;
    const bool reuses_;
    const u64 slack_;  // the most that may be retired, and idle, when more is taken from the driver

    std::mutex mutex_;
    std::map<std::pair<const StreamState*, u64>, std::vector<Owned>> idle_;
    std::deque<Retired> retired_;
    std::vector<std::shared_ptr<Keep>> lent_;
    u64 idle_bytes_ = 0;
    u64 retired_bytes_ = 0;
    MemoryStatistics statistics_;
};

}  // namespace cubex::detail
