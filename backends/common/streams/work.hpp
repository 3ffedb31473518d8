// One operation on a stream: the memory that it uses, and then its commands.
#pragma once
#include "common/device_state.hpp"

namespace cubex::detail {

class Work {
public:
    explicit Work(StreamState& state) : stream(state), keep(usable_queue(state).keep()) {}

    // Makes the allocation last until this work has ended. It may be null.
    void use(const Allocation* allocation) const {
        if (allocation != nullptr && (keep != nullptr || allocation->ledger.home.get() != &stream)) visit(*allocation);
    }

    // The same for memory that it writes.
    void write_to(Region region) const {
        use(region.allocation);
        if (stream.kind == StreamState::Kind::graph) keep->add_written(region);
    }

    // Calls `issue` with the stream's queue. `name` is a literal.
    template <class Issue> void run(const char* category, const char* name, u64 bytes, const Issue& issue) const {
        Queue& queue = *stream.queue;
        stream.device.watched([&] {
            Trace* const trace = keep == nullptr ? stream.device.trace.get() : nullptr;
            SharedMark start = trace != nullptr ? trace->begin(queue) : nullptr;
            issue(queue);
            if (trace != nullptr)
                trace->add({category, name, bytes, stream.number, std::move(start), queue.mark(true)});
            // Dropping a handle or a buffer no longer waits.
            if (keep == nullptr && process_is_exiting()) queue.finish();
        });
    }

    // Throws if the stream only records.
    void must_run(const char* action) const;

    // From the pool, for this stream.
    [[nodiscard]] Hold allocate(u64 count, u64 element_bytes) const {
        return stream.device.pool.allocate(keep == nullptr ? &stream : nullptr, count, element_bytes);
    }

    StreamState& stream;
    Keep* const keep;

private:
    static Queue& usable_queue(StreamState& state) {
        require_usable(state.device.adapter);
        return *state.queue;
    }

    void visit(const Allocation& allocation) const;
};

// Waits until no work of the allocation's last owner is left.
void settle(const Allocation& allocation);

// Waits for all work on the allocation, and reports it.
void finish_work_on(const Allocation& allocation);

}  // namespace cubex::detail
