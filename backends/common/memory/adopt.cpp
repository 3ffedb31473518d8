#include "common/memory/adopt.hpp"

#include <cubex/interop/host.hpp>

#include "common/arithmetic.hpp"
#include "common/streams/work.hpp"

namespace cubex::detail {

void require_backend(const Adapter& device, Backend wanted) {
    if (device.backend == wanted || (about(wanted).is_host && device.is_host())) return;
    fail(ErrorCode::invalid_argument,
         {"this call needs ", about(wanted).any_device, ", and was given ", device.label()});
}

OpenDevice& open_as(const Device& device, Backend wanted) {
    require_backend(Internals::state(device).adapter(), wanted);
    return Internals::state(device).open();
}

u64 adopted_bytes(const Adapter& device, u64 address, Elements elements) {
    const auto refuse = [&](const std::string& why) {
        fail(ErrorCode::invalid_argument,
             {"cannot adopt ", elements.count, " elements on ", device.label(), ": ", why});
    };
    const u64 bytes = saturating_product(elements.count, elements.bytes);
    if (bytes == 0) return 0;
    if (saturating_sum(address, bytes) == too_many) refuse("the size overflows");
    if (address == 0) refuse("the pointer is null");
    if (address % elements.alignment != 0) refuse(concat("they are not aligned to ", elements.alignment, " bytes"));
    return bytes;
}

Region publish_adopted(OpenDevice& device, std::unique_ptr<Allocation> memory, u64 bytes, Owner owner) {
    memory->ledger.waits_when_dropped = device.adapter.is_host() && owner.use_count() == 0;
    memory->ledger.is_adopted = true;
    memory->ledger.owner = std::move(owner);
    return device.pool.enrol(std::move(memory), bytes).publish();
}

Region adopt_pointer(const Device& device, Backend backend, const void* pointer, Elements elements, Owner owner) {
    DeviceState& state = Internals::state(device);
    require_backend(state.adapter(), backend);
    const u64 bytes = adopted_bytes(state.adapter(), reinterpret_cast<u64>(pointer), elements);
    OpenDevice& open = state.open();
    return publish_adopted(open,
                           bytes == 0 ? std::make_unique<Allocation>() : open.context->adopt(pointer, bytes),
                           bytes,
                           std::move(owner));
}

Share address_space(const Device& device) {
    const Region all = publish_adopted(Internals::state(device).open(), std::make_unique<Allocation>(), too_many, {});
    return {all.allocation, release};
}

void finish_work_in(const Share& address_space) { finish_work_on(*address_space); }

void* native_pointer(Region region, Backend backend) {
    if (region.allocation == nullptr) return nullptr;
    require_backend(region.allocation->device->adapter, backend);
    return reinterpret_cast<void*>(address_of(region));
}

void* host_address(Region region) {
    if (region.allocation == nullptr || region.allocation->bytes == 0) return nullptr;
    if (region.allocation->host == nullptr) {
        fail(ErrorCode::invalid_argument,
             {"the host cannot reach this memory of ", region.allocation->device->adapter.label(), ": download it"});
    }
    settle(*region.allocation);
    return on_host(region);
}

void lend(const Stream& stream, Region region) {
    StreamState& state = Internals::state(stream);
    if (region.allocation != nullptr && region.allocation->device != &state.device) {
        fail(ErrorCode::invalid_argument,
             {"a buffer of ",
              region.allocation->device->adapter.label(),
              " cannot be lent to a stream of ",
              state.device.adapter.label()});
    }
    Work(state).use(region.allocation);
}

std::size_t checked_stride(i64 stride, std::size_t extent) {
    if (stride >= 0) return static_cast<std::size_t>(stride);
    if (extent > 1) fail(ErrorCode::invalid_argument, {"a stride is ", stride, ", and cubex takes no negative one"});
    return 0;
}

}  // namespace cubex::detail
