// What stands behind a Stream handle. It outlives the handles for as long as memory that was allocated on it does.
#pragma once
#include "common/backend.hpp"
#include "common/streams/kernel_log.hpp"

namespace cubex::detail {

class StreamState : public std::enable_shared_from_this<StreamState> {
public:
    enum class Kind : u8 {
        own,
        trial,     // as own, for tuning: it prints nothing, and tunes nothing
        adopted,   // the caller's stream, whose handle is valid only within calls on it
        graph,     // it only records, as the next
        commands,  // the caller's command buffer
    };

    StreamState(OpenDevice& owner, std::shared_ptr<Queue> work, Kind sort);

    [[nodiscard]] bool only_records() const { return kind >= Kind::graph; }

    // Waits for the work queued so far. Unless the caller holds a handle, that is only the work of cubex.
    void finish(bool by_handle);
    // Shows what kernels have printed, and throws if one failed.
    void report();
    // Null if a fault has ended all work.
    SharedMark end_of_work() noexcept;

    // Work that was queued in an epoch has ended once a wait that began a later one has.
    [[nodiscard]] u64 epoch() const { return begun_; }
    [[nodiscard]] bool has_finished(u64 past_epoch) const { return past_epoch < ended_; }

    OpenDevice& device;
    const std::shared_ptr<Queue> queue;
    const Kind kind;
    const std::shared_ptr<KernelLog> log;
    u64 bit = 0;                       // in Ledger::visitors; streams share one only if there are more than 64
    u32 number = 0;                    // for a trace
    std::atomic<bool> closed = false;  // whether its last handle has gone
    std::atomic<bool> answers_for_shared_log = false;  // besides its own, as after a replay

private:
    std::atomic<u64> begun_ = 0;
    std::atomic<u64> ended_ = 0;
};

}  // namespace cubex::detail
