#include "common/streams/stream_set.hpp"

#include <bit>
#include <cstdio>

#include "common/device_state.hpp"
#include "common/process_exit.hpp"

namespace cubex::detail {

std::shared_ptr<StreamState> StreamSet::add(std::shared_ptr<Queue> queue, StreamState::Kind kind) {
    auto stream = std::make_shared<StreamState>(device_, std::move(queue), kind);
    if (stream->only_records()) return stream;
    forget_idle();

    const std::scoped_lock lock(mutex_);
    u64 taken = 0;
    for (const auto& other : streams_) taken |= other->bit;
    stream->number = made_++;
    stream->bit = u64{1} << (~taken != 0 ? static_cast<u32>(std::countr_one(taken)) : stream->number % 64);
    streams_.push_back(stream);
    return stream;
}

Stream StreamSet::open(std::shared_ptr<Queue> queue, StreamState::Kind kind) {
    std::shared_ptr<StreamState> state = add(std::move(queue), kind);
    StreamState* const stream = state.get();
    const auto on_last_handle = [this, held = std::move(state)](StreamState* closing) mutable {
        if (process_is_exiting()) return abandon(std::move(held));
        close(*closing);
        held.reset();
    };
    return Internals::stream(device_.owner.handle(), {stream, on_last_handle});
}

void StreamSet::close(StreamState& stream) noexcept {
    if (stream.only_records()) return;
    if (stream.kind != StreamState::Kind::adopted) wind_down(stream);
    device_.pool.close(stream);
    forget_idle();
}

void StreamSet::forget_idle() noexcept {
    for (const auto& stream : all()) {
        if (!stream->closed) continue;
        if (const SharedMark end = stream->end_of_work(); end && !end->passed()) continue;
        const std::scoped_lock lock(mutex_);
        std::erase(streams_, stream);
    }
}

StreamSet::Streams StreamSet::all() {
    const std::scoped_lock lock(mutex_);
    return streams_;
}

StreamSet::Streams StreamSet::users(const Allocation& allocation) {
    const Ledger& ledger = allocation.ledger;
    const u64 visitors = ledger.visitors;
    Streams users;
    if (ledger.home) users.push_back(ledger.home);
    const std::scoped_lock lock(mutex_);
    for (const auto& stream : streams_) {
        if ((stream->bit & visitors) != 0 && stream != ledger.home) users.push_back(stream);
    }
    return users;
}

void StreamSet::finish() {
    const Streams streams = all();
    for (const auto& stream : streams) device_.watched([&] { stream->queue->flush(); });
    for (const auto& stream : streams) stream->finish(false);
}

void report(const StreamSet::Streams& streams) {
    for (const auto& stream : streams) {
        if (stream->kind != StreamState::Kind::trial) stream->report();
    }
}

void wind_down(StreamState& stream) noexcept try {
    stream.finish(false);
    stream.report();
} catch (const Error& error) {
    // A fault of the device has nothing more to say: its driver may simply have shut down first.
    if (error.code() == ErrorCode::kernel_failed) std::fprintf(stderr, "%s\n", error.what());
}

}  // namespace cubex::detail
