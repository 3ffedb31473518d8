// Which of a variant's compiled forms a device runs.
#pragma once
#include "common/backend.hpp"
#include "common/objection.hpp"

namespace cubex::detail {

inline Platform platform_of(const Image& image) {
    return {image.format, image.architecture, image.exact, image.toolkit};
}

Backend backend_of(Platform platform);

// As the generator's --targets has it.
std::string target_name(Platform platform);

bool is_for_architecture(const Adapter& device, Platform platform);

// A cubin needs a driver of its toolkit's major version, and PTX one of its minor version too.
bool suits_driver(const Adapter& device, Platform platform, Objection& object);

// The first that it can, or null.
const Image* choose_image(const Adapter& device, const Variant& variant, Objection& object);

}  // namespace cubex::detail
