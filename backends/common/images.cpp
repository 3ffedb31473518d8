#include "common/images.hpp"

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
                                         "cooperative matrices of i8"};

bool is_for_architecture(const Adapter& device, const Image& image) {
    if (image.format == ImageFormat::spirv) return device.backend == Backend::vulkan;
    const u32 own = device.capabilities.architecture;
    if (image.format == ImageFormat::ir) return device.backend == Backend::sim && (own & image.architecture) == 0;
    if (image.format == ImageFormat::native) return device.backend == Backend::cpu && own >= image.architecture;
    if (device.backend != Backend::cuda) return false;
    if (image.exact) return own == image.architecture;
    return own >= image.architecture && (image.format == ImageFormat::ptx || own / 10 == image.architecture / 10U);
}

bool explain_no_code(const Adapter& device, const Variant& variant, Objection& object) {
    if (device.backend == Backend::vulkan) return object({"it was not compiled for Vulkan"});
    if (device.backend == Backend::cpu) return object({"it was not compiled for this CPU"});
    if (device.backend == Backend::sim)
        return object({device.capabilities.architecture == 0
                           ? "it was not generated for the simulator"
                           : "it was not generated for the simulator, or not for CUBEX_SIM_TARGET"});
    std::string built;
    for (const Image& image : variant.images) {
        if (image.format != ImageFormat::cubin && image.format != ImageFormat::ptx) continue;
        built += text({built.empty() ? "" : ", ",
                       image.format == ImageFormat::ptx ? "compute_" : "sm_",
                       image.architecture,
                       image.exact ? "a" : ""});
    }
    const std::string& own = device.properties.architecture;
    if (built.empty()) return object({"it was not compiled for CUDA; this GPU is ", own});
    return object({"it has no code for this GPU's architecture, ",
                   own,
                   ", only for ",
                   built,
                   "; add it to the Meson option `architectures`, as in -Dcubex:architectures=",
                   own});
}

bool fits_image(const Adapter& device, const Image& image, Objection& object) {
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
        if (!is_for_architecture(device, image)) continue;
        compiled = true;
        if (fits_image(device, image, object)) return &image;
    }
    if (!compiled && object.listening()) explain_no_code(device, variant, object);
    return nullptr;
}

}  // namespace cubex::detail
