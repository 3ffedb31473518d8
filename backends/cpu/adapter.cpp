// The host's processors as one device.
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cubex/ir/geometry.hpp>

#include "common/settings.hpp"
#include "cpu/context.hpp"

namespace cubex::detail {
namespace cpu {
namespace {

constexpr std::array<std::string_view, 3> level_names{"baseline", "avx2", "avx512"};
constexpr u32 max_threads = 1024;

CpuLevel best_level() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("x86-64-v4")) return CpuLevel::avx512;
    if (__builtin_cpu_supports("x86-64-v3")) return CpuLevel::avx2;
#endif
    return CpuLevel::baseline;
}

u32 chosen_level() {
    const std::string_view most = setting("CUBEX_CPU_LEVEL");
    const auto found = static_cast<u32>(std::ranges::find(level_names, most) - level_names.begin());
    if (!most.empty() && found == level_names.size()) {
        fail(ErrorCode::no_device, {"CUBEX_CPU_LEVEL is \"", most, "\", and must be baseline, avx2 or avx512"});
    }
    return std::min(found, static_cast<u32>(best_level()));
}

u32 chosen_threads() {
    const std::string_view given = setting("CUBEX_CPU_THREADS");
    if (given.empty()) {
        cpu_set_t allowed;
        return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<u32>(CPU_COUNT(&allowed))
                                                                   : max_threads;
    }
    u32 threads = 0;
    if (std::from_chars(given.begin(), given.end(), threads).ptr != given.end() || threads == 0 ||
        threads > max_threads) {
        fail(ErrorCode::no_device, {"CUBEX_CPU_THREADS is \"", given, "\", and must be from 1 to ", max_threads});
    }
    return threads;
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
        properties.memory_bytes = static_cast<u64>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
        properties.max_allocation_bytes = properties.memory_bytes;
        properties.driver = "cubex";
        name = text({"CPU (",
                     properties.architecture,
                     ", ",
                     properties.cores,
                     properties.cores == 1 ? " thread)" : " threads)"});
    }

    std::unique_ptr<Context> open() override { return open_context(properties.cores); }
};

}  // namespace
}  // namespace cpu

Listing list_cpu_devices() {
    Listing listing;
    try {
        listing.adapters.push_back(std::make_unique<cpu::Processors>());
    } catch (const Error& error) {
        listing.problem = reason(error);
    }
    return listing;
}

}  // namespace cubex::detail
