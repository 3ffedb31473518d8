// Points in a stream's work.
#pragma once
#include <cubex/runtime/region.hpp>
#include <memory>

namespace cubex {
namespace detail {
struct EventState;
}

/// The end of the work that a stream held when `Stream::event` made this. It is a shared handle. One that was made
/// empty is done.
class Event {
public:
    Event() = default;

    /// Never waits.
    [[nodiscard]] bool done() const;
    /// Waits until it is done, shows what the stream's kernels printed, and throws if one of them failed.
    void synchronize() const;
    /// The time from `start` to this, by the clock of their one device. It waits for both.
    [[nodiscard]] double seconds_since(const Event& start) const;

private:
    friend class Stream;
    friend struct detail::Internals;

    std::shared_ptr<const detail::EventState> state_;
};

}  // namespace cubex
