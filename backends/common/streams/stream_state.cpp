#include "common/streams/stream_state.hpp"

#include "common/device_state.hpp"

namespace cubex::detail {

// Nobody waits for an adopted stream or a graph when it goes, so their log is the device's.
StreamState::StreamState(OpenDevice& owner, std::shared_ptr<Queue> work, Kind sort)
    : device(owner),
      queue(std::move(work)),
      kind(sort),
      log(sort == Kind::adopted || sort == Kind::graph ? owner.shared_log
                                                       : std::make_shared<KernelLog>(owner, sort == Kind::trial)) {}

void StreamState::finish(bool by_handle) {
    const u64 begun = ++begun_;
    device.watched([&] { kind == Kind::adopted && !by_handle ? queue->mark(false)->wait() : queue->finish(); });
    ended_ = begun;
    if (device.trace) device.trace->collect();
}

void StreamState::report() {
    if (log != device.shared_log) log->drain([this] { only_records() ? void() : finish(false); });
    if (log == device.shared_log || answers_for_shared_log) device.report_shared();
}

SharedMark StreamState::end_of_work() noexcept try { return queue->mark(false); } catch (const Error&) {
    return nullptr;
}

}  // namespace cubex::detail
