// What the back ends' interop functions share.
#pragma once
#include <cubex/interop/adopted.hpp>

#include "common/device_state.hpp"

namespace cubex::detail {

// Throws unless the device is of that back end. All whose memory is the host's count as one.
void require_backend(const Adapter& device, Backend wanted);
// Opens it after that check.
OpenDevice& open_as(const Device& device, Backend wanted);

// The size of adopted elements at an address. Throws if it overflows, or if they are not aligned.
u64 adopted_bytes(const Adapter& device, u64 address, Elements elements);

// Hands the memory to a public handle.
Region publish_adopted(OpenDevice& device, std::unique_ptr<Allocation> memory, u64 bytes, Owner owner);

}  // namespace cubex::detail
