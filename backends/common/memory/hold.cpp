#include "common/memory/hold.hpp"

#include "common/device_state.hpp"
#include "common/process_exit.hpp"

namespace cubex::detail {
namespace {

// It is never freed, but stays reachable, or a leak checker would report it.
void leave(const Allocation* allocation) { abandon({std::shared_ptr<void>(), allocation}); }

}  // namespace

Hold::~Hold() {
    if (allocation_ == nullptr) return;
    if (process_is_exiting()) {
        leave(allocation_);
    } else if (allocation_->ledger.holders.fetch_sub(1, std::memory_order_acq_rel) == 1) {
        allocation_->device->pool.retire(std::unique_ptr<const Allocation>(allocation_));
    }
}

Region Hold::publish() && {
    const Region whole = region();
    leak()->device->owner.retain();
    return whole;
}

Share keep_alive(Region region) {
    if (region.allocation == nullptr) return nullptr;
    return {Hold::another(*region.allocation).publish().allocation, release};
}

void release(const Allocation* allocation) noexcept {
    if (allocation == nullptr) return;
    if (process_is_exiting()) return leave(allocation);
    DeviceState& device = allocation->device->owner;
    // Even if a graph still holds it, since the caller frees it next. The host's own back ends never fault.
    if (allocation->ledger.waits_when_dropped) {
        for (const auto& stream : allocation->device->streams.users(*allocation)) stream->end_of_work()->wait();
    }
    {
        const Hold last(allocation);
    }
    device.release();
}

}  // namespace cubex::detail
