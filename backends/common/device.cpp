#include <cstdlib>
#include <utility>

#include "common/drivers.hpp"

namespace cubex {

Device Device::best() {
    const char* const id = std::getenv("CUBEX_DEVICE");
    if (id == nullptr || *id == '\0') return detail::first_device(detail::drivers());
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

const std::string& Device::id() const { return state_->adapter().id; }
const std::string& Device::name() const { return state_->adapter().name; }
Backend Device::backend() const { return state_->adapter().backend; }
const DeviceProperties& Device::properties() const { return state_->adapter().properties; }
const Stream& Device::stream() const { return state_->open().stream.handle; }

detail::Region Device::acquire(u64 count, u64 element_bytes, const void* contents) const {
    detail::OpenDevice& device = state_->open();
    std::unique_ptr<detail::Allocation> allocation = device.allocate(count, element_bytes);
    const u64 bytes = allocation->bytes;
    if (contents != nullptr && bytes != 0) device.stream.queue.write({allocation.get(), 0, bytes}, contents);
    state_->retain();
    return {allocation.release(), 0, bytes};
}

}  // namespace cubex
