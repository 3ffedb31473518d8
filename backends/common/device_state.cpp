#include "common/device_state.hpp"

#include "common/arithmetic.hpp"
#include "common/process_exit.hpp"
#include "common/text.hpp"

namespace cubex::detail {

OpenDevice::OpenDevice(DeviceState& device, Adapter& listed)
    : owner(device), adapter(listed), context(listed.open()), stream(*this, context->queue()) {}

OpenDevice::~OpenDevice() { stream.wind_down(); }

std::unique_ptr<Allocation> OpenDevice::allocate(u64 count, u64 element_bytes) {
    const auto refuse = [&](const std::string& reason) {
        fail(ErrorCode::out_of_memory,
             {"cannot allocate ", count, " elements of ", element_bytes, " bytes on ", adapter.label(), ": ", reason});
    };
    const u64 bytes = saturating_product(count, element_bytes);
    const u64 limit = adapter.properties.max_allocation_bytes;
    if (bytes == too_many) refuse("the size overflows");
    if (bytes > limit) refuse(text({"its largest allocation is ", limit, " bytes"}));

    std::unique_ptr<Allocation> allocation = bytes == 0 ? std::make_unique<Allocation>() : context->allocate(bytes);
    if (!allocation) {
        // Memory that was dropped is free only once the work before it has ended.
        stream.scratch.trim();
        stream.queue.finish();
        allocation = context->allocate(bytes);
    }
    if (!allocation) refuse("it is out of memory");
    allocation->bytes = bytes;
    allocation->device = this;
    return allocation;
}

DeviceState::~DeviceState() { forget_at_exit(*this); }

// The lock keeps a first user from meeting a device that its last user is still closing.
Device DeviceState::handle() {
    const std::scoped_lock lock(mutex_);
    retain();
    return {*this, true};
}

OpenDevice& DeviceState::open() {
    if (OpenDevice* device = open_.load(std::memory_order_acquire)) return *device;
    const std::scoped_lock lock(mutex_);
    if (open_ == nullptr) {
        open_ = new OpenDevice(*this, *adapter_);
        finish_at_exit(*this);
    }
    return *open_;
}

void DeviceState::release() noexcept {
    if (users_.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
    const std::scoped_lock lock(mutex_);
    if (users_ == 0 && !process_is_exiting()) delete open_.exchange(nullptr);
}

void DeviceState::wind_down() noexcept {
    const std::scoped_lock lock(mutex_);
    if (OpenDevice* device = open_) device->stream.wind_down();
}

}  // namespace cubex::detail
