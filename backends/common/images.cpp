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

bool is_tegra(u32 architecture) {
    constexpr u32 tegras[] = {53, 62, 72, 87, 88, 101, 110};
    return std::ranges::find(tegras, architecture) != std::end(tegras);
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
        if (backend_of(platform_of(image)) == Backend::cuda)
            built += text({built.empty() ? "" : ", ", target_name(platform_of(image))});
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
    if (!suits_driver(device, platform_of(image), object)) return false;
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

Backend backend_of(Platform platform) {
    switch (platform.format) {
        case ImageFormat::cubin:
        case ImageFormat::ptx: return Backend::cuda;
        case ImageFormat::spirv: return Backend::vulkan;
        case ImageFormat::native: return Backend::cpu;
        case ImageFormat::ir: break;
    }
    return Backend::sim;
}

std::string target_name(Platform platform) {
    if (platform.format == ImageFormat::spirv) return "vulkan";
    if (platform.format == ImageFormat::ir) return "sim";
    if (platform.format == ImageFormat::native) return cpu_target_names[platform.architecture];
    return text(
        {platform.format == ImageFormat::ptx ? "compute_" : "sm_", platform.architecture, platform.exact ? "a" : ""});
}

bool is_for_architecture(const Adapter& device, Platform platform) {
    if (backend_of(platform) != device.backend) return false;
    const u32 own = device.capabilities.architecture;
    if (platform.format == ImageFormat::ir) return (own & platform.architecture) == 0;
    if (platform.format == ImageFormat::spirv || own == platform.architecture) return true;
    if (platform.exact || own < platform.architecture) return false;
    // NVIDIA promises that a cubin runs on the later GPUs of its generation, but neither to nor from a Tegra.
    return platform.format != ImageFormat::cubin ||
           (own / 10 == platform.architecture / 10U && !is_tegra(own) && !is_tegra(platform.architecture));
}

bool suits_driver(const Adapter& device, Platform platform, Objection& object) {
    const u32 needed = platform.format == ImageFormat::ptx ? platform.toolkit : platform.toolkit / 1000 * 1000;
    const u32 own = device.capabilities.driver_version;
    return own >= needed || object({"it was compiled by CUDA ",
                                    show_version(platform.toolkit),
                                    ", and the NVIDIA driver is for CUDA ",
                                    show_version(own),
                                    ": update the driver, or build with that toolkit"});
}

const Image* choose_image(const Adapter& device, const Variant& variant, Objection& object) {
    bool compiled = false;
    for (const Image& image : variant.images) {
        if (!is_for_architecture(device, platform_of(image))) continue;
        compiled = true;
        if (fits_image(device, image, object)) return &image;
    }
    if (!compiled && object.listening()) explain_no_code(device, variant, object);
    return nullptr;
}

}  // namespace cubex::detail
