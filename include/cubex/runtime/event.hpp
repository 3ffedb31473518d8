// Points in a stream's work.
#pragma once
#include <cubex/runtime/region.hpp>
#include <memory>

namespace cubex {
namespace detail {
struct EventState;
}

/// A point in a stream's work, from `Stream::event`, for synchronisation and timing. It is a shared handle.
class Event {
public:
    /// An empty event, which is already done.
    Event() = default;

    /// Whether the work before the event has ended. It never waits.
    [[nodiscard]] bool done() const;
    /// Waits for the work before the event, shows what the stream's kernels printed, and throws if one of them failed.
    void synchronize() const;
    /// The elapsed time from `start` to this event, by the device's clock. Both are of one device, and it waits for
    /// both.
    [[nodiscard]] double seconds_since(const Event& start) const;

private:
    friend class Stream;
    friend struct detail::Internals;

    std::shared_ptr<const detail::EventState> state_;
};

}  // namespace cubex
