// The pinned memory through which kernels print and fail. Its layout is log_layout.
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

    KernelLog(OpenDevice& device, bool quiet) : device_(device), quiet_(quiet) {}

    Ticket enrol(const Launcher& launcher, const Variant& variant);
    // As a ticket, for work that was enrolled when it was recorded.
    std::unique_lock<std::mutex> hold() { return made_ ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>(); }

    // If the log holds anything: waits for its writers with `finish`, prints, resets it, and throws for a failure.
    void drain(const std::function<void()>& finish);

private:
    struct Writer {
        const char* launcher;
        const Variant* variant;
    };
    struct Record {
        const Writer* writer;
        std::string text;
        std::size_t words;
    };

    // Nothing if `words` does not start with a whole record.
    [[nodiscard]] std::optional<Record> decode(std::span<const u32> words) const;
    void print(std::span<const u32> records, bool overflowed) const;

    OpenDevice& device_;
    const bool quiet_;
    std::mutex mutex_;
    std::atomic<bool> made_ = false;
    std::unique_ptr<Allocation> memory_;
    std::vector<Writer> writers_;  // slot n is at n - 1: a header of zero is a record that was never written
    std::unordered_map<const Variant*, u32> slots_;
};

}  // namespace cubex::detail
