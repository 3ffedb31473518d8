#include <cstdio>

#include "common/device_state.hpp"
#include "common/text.hpp"

namespace cubex {
namespace detail {
namespace {

void check_owner(const OpenDevice& device, Region region, const char* role) {
    if (region.allocation == nullptr || region.allocation->device == &device) return;
    fail(ErrorCode::invalid_argument,
         {role,
          " on ",
          device.adapter.label(),
          " is a buffer of another device, ",
          region.allocation->device->adapter.label()});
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

StreamState::StreamState(OpenDevice& owner, Queue& work)
    : device(owner), queue(work), log(owner, work), scratch(owner), handle(owner.owner, *this) {}

void StreamState::wind_down() noexcept {
    try {
        handle.synchronize();
    } catch (const Error& error) {
        // A fault of the device has nothing more to say: its driver may simply have shut down first.
        if (error.code() == ErrorCode::kernel_failed) std::fprintf(stderr, "%s\n", error.what());
    }
}

}  // namespace detail

void Stream::synchronize() const {
    state_->queue.finish();
    state_->log.drain();
}

void Stream::copy_bytes(detail::Region source, detail::Region destination, u64 element_bytes) const {
    const detail::OpenDevice& device = state_->device;
    detail::check_owner(device, source, "the source of a copy");
    detail::check_owner(device, destination, "the destination of a copy");
    detail::check_lengths(device, "a copy", source.bytes / element_bytes, destination.bytes / element_bytes);
    if (source.bytes == 0) return;
    if (source.allocation == destination.allocation) {
        if (source.offset == destination.offset) return;
        if (source.offset < destination.offset + source.bytes && destination.offset < source.offset + source.bytes) {
            detail::fail(ErrorCode::invalid_argument,
                         {"the source and the destination of a copy on ", device.adapter.label(), " overlap"});
        }
    }
    state_->queue.copy(source, destination);
}

void Stream::write_bytes(detail::Region destination, const void* source, u64 count, u64 element_bytes) const {
    detail::check_owner(state_->device, destination, "the destination of a write");
    detail::check_lengths(state_->device, "a write", count, destination.bytes / element_bytes);
    if (count != 0) state_->queue.write(destination, source);
}

}  // namespace cubex
