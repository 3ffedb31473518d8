#include "common/streams/event.hpp"

#include "common/process_exit.hpp"
#include "common/streams/work.hpp"

namespace cubex {

Event Stream::event() const {
    detail::Work(*state_).must_run("make an event");
    Event event;
    state_->device.watched([&] {
        event.state_ = detail::unless_exiting(
            new detail::EventState{device_, state_->shared_from_this(), state_->queue->mark(true)});
        // Or one who only asks whether it is done would ask for ever.
        state_->queue->flush();
    });
    return event;
}

void Stream::wait(const Event& event) const {
    if (!event.state_) return;
    detail::Work(*state_).must_run("wait for an event");
    detail::Mark& mark = *event.state_->mark;
    event.state_->stream->device.watched(
        [&] { event.state_->device == device_ ? state_->queue->wait(mark) : mark.wait(); });
}

bool Event::done() const {
    detail::refuse_forked_child();
    return !state_ || state_->mark->passed();
}

void Event::synchronize() const {
    if (!state_ || detail::has_shut_down(state_->stream->device.adapter)) return;
    state_->stream->device.watched([&] { state_->mark->wait(); });
    state_->stream->report();
}

double Event::seconds_since(const Event& start) const {
    if (!state_ || !start.state_)
        detail::fail(ErrorCode::invalid_argument, {"an event that was made empty has no time"});
    if (state_->device != start.state_->device) {
        detail::fail(ErrorCode::invalid_argument,
                     {"events of ", start.state_->device.id(), " and of ", state_->device.id(), " share no clock"});
    }
    detail::require_usable(state_->stream->device.adapter);
    start.synchronize();
    synchronize();
    return state_->mark->seconds_since(*start.state_->mark);
}

}  // namespace cubex
