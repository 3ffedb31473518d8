#include <utility>

#include "common/drivers.hpp"
#include "common/settings.hpp"

namespace cubex {

Device Device::best() {
    const std::string id = detail::word_setting("CUBEX_DEVICE");
    if (id.empty()) return detail::first_device(detail::drivers());
    return detail::named_device(detail::drivers(), id, "CUBEX_DEVICE");
}

std::vector<Device> Device::all() { return detail::ranked_devices(detail::drivers(), false); }

Device Device::open(std::string_view id) { return detail::named_device(detail::drivers(), id, "the device"); }

Device::Device(const Device& other) noexcept : state_(other.state_) { state_->retain(); }

Device& Device::operator=(const Device& other) noexcept {
    if (this != &other) {
        other.state_->retain();
        std::exchange(state_, other.state_)->release();
    }
    return *this;
}

Device::~Device() {
    if (owns_) state_->release();
}

const std::string& Device::id() const { return state_->description().id; }
const std::string& Device::name() const { return state_->description().name; }
Backend Device::backend() const { return state_->adapter().backend; }
const DeviceProperties& Device::properties() const { return state_->description().properties; }
const Stream& Device::stream() const& { return state_->open_or_shut_down().stream; }
Stream Device::stream() const&& { return stream(); }

Stream Device::make_stream() const {
    detail::OpenDevice& device = state_->open();
    return device.streams.open(device.context->make_queue(), detail::StreamState::Kind::own);
}

void Device::synchronize() const {
    if (detail::has_shut_down(state_->adapter())) return;
    detail::OpenDevice& device = state_->open();
    device.streams.finish();
    device.pool.sweep();
    detail::report(device.streams.all());
    device.report_shared();
}

detail::Region Device::acquire(u64 count, u64 element_bytes, const void* contents) const {
    return stream().acquire(count, element_bytes, contents);
}

detail::Region Device::acquire_pinned(u64 count, u64 element_bytes) const {
    return state_->open().pool.allocate_pinned(count, element_bytes).publish();
}

MemoryStatistics Device::memory() const { return state_->open().pool.statistics(); }
void Device::set_memory_limit(u64 bytes) const {
    state_->memory_limit = bytes;
    state_->open().pool.set_limit(bytes);
}
void Device::trim() const { state_->open().pool.trim(); }
void Device::set_tuning(bool on) const { state_->tunes = on; }

}  // namespace cubex
