// The file that CUBEX_TRACE names: a device's work, by its own clock, in the JSON form of the Trace Event Format.
#pragma once
#include <deque>
#include <mutex>

#include "common/backend.hpp"

namespace cubex::detail {

// A device is a process of the trace, and a stream is one of its threads.
class Trace {
public:
    struct Span {
        const char* category;
        const char* name;
        u64 bytes;
        u32 stream;
        SharedMark start;
        SharedMark end;
    };

    // Null if no trace is wanted. Throws if the file cannot be written.
    static std::unique_ptr<Trace> open(const Adapter& device);

    // The start of a span.
    SharedMark begin(Queue& queue);
    void add(Span span);
    // Writes the spans that have ended.
    void collect() noexcept;

private:
    void write_ended();

    u32 process_ = 0;
    std::mutex mutex_;
    std::deque<Span> spans_;
    std::vector<bool> named_;  // for each stream
    SharedMark anchor_;        // a mark whose time on the host's clock is known
    double anchor_seconds_ = 0;
};

}  // namespace cubex::detail
