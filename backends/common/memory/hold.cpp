#include "common/memory/hold.hpp"

#include "common/device_state.hpp"
#include "common/process_exit.hpp"

namespace cubex::detail {

Hold::~Hold() {
    if (allocation_ == nullptr || process_is_exiting()) return;
    if (allocation_->ledger.holders.fetch_sub(1, std::memory_order_acq_rel) == 1)
        allocation_->device->pool.retire(std::unique_ptr<const Allocation>(allocation_));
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
    if (allocation == nullptr || process_is_exiting()) return;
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
