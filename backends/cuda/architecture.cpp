#include <algorithm>

#include "cuda/architecture.hpp"

namespace cubex::detail::cuda {

namespace {

bool is_tegra(u32 architecture) {
    constexpr u32 tegras[] = {53, 62, 72, 87, 88, 101, 110};
    return std::ranges::find(tegras, architecture) != std::end(tegras);
}

}  // namespace

bool NvidiaAdapter::runs(const Platform& platform) const {
    const u32 own = capabilities.architecture;
    if (own == platform.architecture) return true;
    if (platform.exact || own < platform.architecture) return false;
    // NVIDIA promises that a cubin runs on the later GPUs of its generation, but neither to nor from a Tegra.
    return platform.portable ||
           (own / 10 == platform.architecture / 10U && !is_tegra(own) && !is_tegra(platform.architecture));
}

bool NvidiaAdapter::suits_driver(const Platform& platform, Objection& object) const {
    const u32 needed = platform.portable ? platform.toolkit : platform.toolkit / 1000 * 1000;
    const u32 own = capabilities.driver_version;
    return own >= needed || object({"it was compiled by CUDA ",
                                    show_version(platform.toolkit),
                                    ", and the NVIDIA driver is for CUDA ",
                                    show_version(own),
                                    ": update the driver, or build with that toolkit"});
}

std::string NvidiaAdapter::lack_of_code(const Variant& variant) const {
    std::vector<const char*> built;
    for (const Image& image : variant.images) {
        if (image.platform.backend == backend) built.push_back(image.platform.name);
    }
    const std::string& own = properties.architecture;
    if (built.empty()) return "it was not compiled for CUDA; this GPU is " + own;
    return concat("it has no code for this GPU's architecture, ",
                  own,
                  ", only for ",
                  join(built, ", "),
                  "; add it to the Meson option `architectures`, as in -Dcubex:architectures=",
                  own);
}

}  // namespace cubex::detail::cuda
