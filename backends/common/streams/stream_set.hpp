// The streams of a device that may have work queued.
#pragma once
#include <mutex>

#include "common/streams/stream_state.hpp"

namespace cubex::detail {

class StreamSet {
public:
    using Streams = std::vector<std::shared_ptr<StreamState>>;

    explicit StreamSet(OpenDevice& device) : device_(device) {}

    // One that stays until the device closes.
    std::shared_ptr<StreamState> add(std::shared_ptr<Queue> queue, StreamState::Kind kind);
    // One that closes with its last handle.
    Stream open(std::shared_ptr<Queue> queue, StreamState::Kind kind);

    Streams all();
    // Those that may have work on it.
    Streams users(const Allocation& allocation);
    void finish();

private:
    void close(StreamState& stream) noexcept;
    void forget_idle() noexcept;

    OpenDevice& device_;
    std::mutex mutex_;
    Streams streams_;
    u32 made_ = 0;
};

// The last synchronisation of a stream, when nobody is left to catch an error: it goes to stderr.
void wind_down(StreamState& stream) noexcept;

// Reports each but a trial, whose failures are for its tuner.
void report(const StreamSet::Streams& streams);

}  // namespace cubex::detail
