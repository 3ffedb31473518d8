// Which of a variant's compiled forms a device runs.
#pragma once
#include "common/backend.hpp"
#include "common/objection.hpp"

namespace cubex::detail {

// The first that it can, or null.
const Image* choose_image(const Adapter& device, const Variant& variant, Objection& object);

}  // namespace cubex::detail
