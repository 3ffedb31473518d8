#include "common/launch/images.hpp"

#include <bit>

namespace cubex::detail {
namespace {

#define CUBEX_WORDS(name, words) words,
constexpr const char* feature_names[] = {CUBEX_DETAIL_FEATURES(CUBEX_WORDS)};
#undef CUBEX_WORDS

bool fits_image(const Adapter& device, const Image& image, Objection& object) {
    if (!device.suits_driver(image.platform, object)) return false;
    if (const u32 missing = image.features & ~device.capabilities.features) {
        return object({"it needs ", feature_names[std::countr_zero(missing)], ", which the device lacks"});
    }
    if (image.shared_bytes > device.properties.shared_bytes) {
        return object({"it needs ",
                       image.shared_bytes,
                       " bytes of shared memory, and the device has ",
                       device.properties.shared_bytes});
    }
    return true;
}

}  // namespace

const Image* choose_image(const Adapter& device, const Variant& variant, Objection& object) {
    bool compiled = false;
    for (const Image& image : variant.images) {
        if (!is_for(device, image.platform)) continue;
        compiled = true;
        if (fits_image(device, image, object)) return &image;
    }
    if (!compiled && object.listening()) object({device.lack_of_code(variant)});
    return nullptr;
}

}  // namespace cubex::detail
