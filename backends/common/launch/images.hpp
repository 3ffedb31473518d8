// Which of a variant's compiled forms a device runs.
#pragma once
#include "common/backend.hpp"
#include "common/objection.hpp"

namespace cubex::detail {

inline bool is_for(const Adapter& device, const Platform& platform) {
    return platform.backend == device.backend && device.runs(platform);
}

// The first that it can, or null.
const Image* choose_image(const Adapter& device, const Variant& variant, Objection& object);

}  // namespace cubex::detail
