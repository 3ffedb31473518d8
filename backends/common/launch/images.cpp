#include "common/launch/images.hpp"

#include <bit>

namespace cubex::detail {
namespace {

// In the order of Feature's bits.
constexpr const char* feature_names[] = {"f64",
                                         "8-bit storage",
                                         "16-bit storage",
                                         "explicitly laid out shared memory",
                                         "8-bit shared memory",
                                         "16-bit shared memory",
                                         "plane operations with maximal reconvergence",
                                         "64-bit atomics",
                                         "64-bit shared atomics",
                                         "f32 atomic addition",
                                         "cooperative matrices of f16",
                                         "cooperative matrices of bf16",
                                         "cooperative matrices of i8",
                                         "cooperative matrices of f16",
                                         "cooperative matrices of i8",
                                         "integer dot products",
                                         "f16 arithmetic",
                                         "fp8 conversions",
                                         "f64 atomic addition",
                                         "f32 atomic min and max",
                                         "f64 atomic min and max"};

bool fits_image(const Adapter& device, const Image& image, Objection& object) {
    if (!device.suits_driver(image.platform, object)) return false;
    if (const u32 missing = image.features & ~device.capabilities.features) {
        const auto bit = static_cast<std::size_t>(std::countr_zero(missing));
        return object({"it needs ",
                       bit < std::size(feature_names) ? feature_names[bit] : "a feature",
                       ", which the device lacks"});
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
