// The device memory through which a stream's kernels print and fail. Its layout is log_layout.
#pragma once
#include <atomic>
#include <mutex>
#include <unordered_map>

#include "common/backend.hpp"

namespace cubex::detail {

class KernelLog {
public:
    // A launch holds this until it is queued, so that it cannot fall between the log's being read and being reset.
    struct Ticket {
        std::unique_lock<std::mutex> lock;
        u64 address = 0;
        u32 slot = 0;
    };

    KernelLog(OpenDevice& device, Queue& queue) : device_(device), queue_(queue) {}

    Ticket enrol(const Launcher& launcher, const Variant& variant);

    // If anything was enrolled since the last call: waits for it, prints, resets the log, and throws for a failure.
    void drain();

private:
    struct Writer {
        const Launcher* launcher;
        const Variant* variant;
    };
    struct Record {
        const Writer* writer;
        std::string text;
        std::size_t words;
    };

    // Nothing if `words` does not start with a whole record.
    [[nodiscard]] std::optional<Record> decode(std::span<const u32> words) const;
    std::vector<u32> read(u32 first, u32 count);

    OpenDevice& device_;
    Queue& queue_;
    std::mutex mutex_;
    std::atomic<bool> dirty_ = false;
    std::unique_ptr<Allocation> memory_;
    std::vector<Writer> writers_;  // slot n is at n - 1: a header of zero is a record that was never written
    std::unordered_map<const Variant*, u32> slots_;
};

}  // namespace cubex::detail
