// The checks behind Stream's transfers.
#include "common/memory/transfer.hpp"

namespace cubex {
namespace detail {
namespace {

bool is_foreign(const OpenDevice& device, Region region) {
    return region.allocation != nullptr && region.allocation->device != &device;
}

void check_owner(const OpenDevice& device, Region region, const char* role) {
    if (!is_foreign(device, region)) return;
    fail(ErrorCode::invalid_argument,
         {role,
          " on ",
          device.adapter.label(),
          " is a buffer of ",
          region.allocation->device->adapter.as_other_than(device.adapter)});
}

void check_lengths(const OpenDevice& device, const char* action, u64 source, u64 destination) {
    if (source == destination) return;
    fail(ErrorCode::invalid_argument,
         {action,
          " on ",
          device.adapter.label(),
          " has a source of ",
          source,
          " elements but a destination of ",
          destination});
}

}  // namespace
}  // namespace detail

// The old stream must close before its device can.
Stream& Stream::operator=(const Stream& other) noexcept {
    if (this != &other) {
        const Device old = device_;
        device_ = other.device_;
        state_ = other.state_;
    }
    return *this;
}

void Stream::synchronize() const {
    if (detail::has_shut_down(state_->device.adapter)) return;
    detail::Work(*state_).must_run("wait for a stream");
    state_->finish(true);
    state_->device.pool.sweep();
    state_->report();
}

void Stream::flush() const {
    if (state_->only_records() || detail::has_shut_down(state_->device.adapter)) return;
    state_->device.watched([&] { state_->queue->flush(); });
}

detail::Region Stream::acquire(u64 count, u64 element_bytes, const void* contents) const {
    return detail::acquire(*state_, count, element_bytes, contents);
}

void Stream::copy_bytes(detail::Region source, detail::Region destination, u64 element_bytes) const {
    const detail::OpenDevice& device = state_->device;
    if (detail::is_foreign(device, source))
        detail::check_owner(device, destination, "like its source, the destination of a copy");
    detail::check_lengths(device, "a copy", source.bytes / element_bytes, destination.bytes / element_bytes);
    if (source.bytes != 0 && source.allocation->device == destination.allocation->device) {
        const u64 from = address_of(source);
        const u64 to = address_of(destination);
        if (from == to) return;
        if (from < to + source.bytes && to < from + source.bytes) {
            detail::fail(ErrorCode::invalid_argument,
                         {"the source and the destination of a copy on ", device.adapter.label(), " overlap"});
        }
    }
    detail::copy(detail::Work(*state_), source, destination);
}

void Stream::fill_bytes(detail::Region destination, const void* value, u64 element_bytes) const {
    detail::check_owner(state_->device, destination, "the destination of a fill");
    detail::fill(detail::Work(*state_), destination, {static_cast<const std::byte*>(value), element_bytes});
}

void Stream::write_bytes(detail::Region destination, const void* source, u64 count, u64 element_bytes) const {
    detail::check_owner(state_->device, destination, "the destination of a write");
    detail::check_lengths(state_->device, "a write", count, destination.bytes / element_bytes);
    detail::write(detail::Work(*state_), destination, source);
}

void Stream::read_bytes(detail::Region source, void* destination, u64 count, u64 element_bytes) const {
    detail::check_owner(state_->device, source, "the source of a read");
    detail::check_lengths(state_->device, "a read", source.bytes / element_bytes, count);
    detail::read(detail::Work(*state_), source, destination);
    state_->report();
}

}  // namespace cubex
