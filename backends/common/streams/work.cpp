#include "common/streams/work.hpp"

namespace cubex::detail {

void Work::visit(const Allocation& allocation) const {
    Ledger& ledger = allocation.ledger;
    if (keep != nullptr) {
        settle(allocation);
        return keep->add(allocation);
    }
    if ((ledger.visitors.load(std::memory_order_relaxed) & stream.bit) == 0) ledger.visitors |= stream.bit;
    if (!ledger.unsettled) return;
    stream.device.watched([&] {
        if (const SharedMark ready = stream.device.pool.readiness(allocation)) stream.queue->wait(*ready);
    });
}

void Work::must_run(const char* action) const {
    if (keep == nullptr) return;
    fail(
        ErrorCode::invalid_argument,
        {"cannot ", action, " on ", stream.device.adapter.label(), ": this stream is recording, and runs nothing now"});
}

void settle(const Allocation& allocation) {
    if (!allocation.ledger.unsettled) return;
    allocation.device->watched([&] {
        if (const SharedMark ready = allocation.device->pool.readiness(allocation)) ready->wait();
    });
    allocation.ledger.unsettled = false;
}

void finish_work_on(const Allocation& allocation) {
    const StreamSet::Streams users = allocation.device->streams.users(allocation);
    for (const auto& stream : users) stream->finish(false);
    report(users);
}

}  // namespace cubex::detail
