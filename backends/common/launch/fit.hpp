// Whether a variant can serve a call.
#pragma once
#include "common/backend.hpp"
#include "common/objection.hpp"

namespace cubex::detail {

using Sizes = std::array<u64, 3>;

// Sets `image` to the first that the device can run. A variant of steps has none, and fits if all its launchers can.
bool fits_device(const Adapter& device, const Variant& variant, const Image*& image, Objection& object);

bool fits_cube(const DeviceProperties& device, Sizes dim, Objection& object);

// Whether 32 bits index all their memory. A search of many variants need then not ask that of each.
bool are_small(std::span<const Argument> arguments);

bool fits_arguments(const Variant& variant, std::span<const Argument> arguments, Objection& object,
                    bool known_small = false);

bool fits_at_once(const DeviceProperties& device, const Variant& variant, Sizes count, Objection& object);

// Sets `bytes` to all the shared memory of a cube.
bool fits_shared(const DeviceProperties& device, const Image& image, const SizedShared& sized, u32& bytes,
                 Objection& object);

// No axis of `count` is zero.
bool fits_grid(const Variant& variant, Sizes extent, Sizes count, Sizes dim, Objection& object);

}  // namespace cubex::detail
