// The host's processors as one device.
#include <algorithm>
#include <cubex/ir/geometry.hpp>

#include "common/platform/host.hpp"
#include "common/settings.hpp"
#include "cpu/context.hpp"
#include "cpu/level.hpp"

namespace cubex::detail::cpu {
namespace {

constexpr std::array<std::string_view, 3> level_names{"baseline", "avx2", "avx512"};
constexpr u32 max_threads = 1024;

u32 chosen_level() {
    const auto best = static_cast<std::size_t>(best_level());
    const auto most = choice_setting("CUBEX_CPU_LEVEL", {level_names[0], level_names[1], level_names[2]});
    return static_cast<u32>(std::min(most.value_or(best), best));
}

u32 chosen_threads() {
    if (const auto given = number_setting("CUBEX_CPU_THREADS", 1, max_threads)) return static_cast<u32>(*given);
    return std::min(platform::usable_processors(), max_threads);
}

class Processors final : public Adapter {
public:
    Processors() {
        backend = Backend::cpu;
        capabilities = {chosen_level(), ~0U, 2 * max_plane_dim - min_plane_dim, false};
        properties.architecture = level_names[capabilities.architecture];
        properties.cores = chosen_threads();
        properties.plane_size = cpu_plane_dim;
        properties.max_cube_units = max_cube_units;
        properties.max_cube_dim = {max_cube_units, max_cube_units, max_cube_units};
        properties.max_cube_count = {0x7FFF'FFFF, 0xFFFF, 0xFFFF};
        properties.shared_bytes = cpu_shared_bytes;
        properties.memory_bytes = platform::memory_bytes();
        properties.max_allocation_bytes = properties.memory_bytes;
        properties.driver = "cubex";
        properties.features.fragments_tf32 = properties.features.fragments_fp8 = true;
        properties.features.fragments_f64 = true;
        name = concat("CPU (",
                      properties.architecture,
                      ", ",
                      properties.cores,
                      properties.cores == 1 ? " thread)" : " threads)");
    }

    std::unique_ptr<Context> open() override { return open_context(properties.cores); }
    [[nodiscard]] bool runs(const Platform& platform) const override {
        return platform.architecture <= capabilities.architecture;
    }
    [[nodiscard]] std::string lack_of_code(const Variant& /*variant*/) const override {
        return "it was not compiled for this CPU";
    }
};

}  // namespace
Listing list_devices() {
    Listing listing;
    listing.adapters.push_back(std::make_unique<Processors>());
    return listing;
}

}  // namespace cubex::detail::cpu
