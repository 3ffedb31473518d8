#include "sim/settings.hpp"

#include <charconv>
#include <cubex/ir/ops.hpp>

#include "common/settings.hpp"

namespace cubex::detail::sim {
namespace {

u64 read_setting(const char* name, u64 otherwise, u64 least, u64 most) {
    const std::string_view given = setting(name);
    if (given.empty()) return otherwise;
    u64 value = 0;
    const auto parsed = std::from_chars(given.begin(), given.end(), value);
    if (parsed.ec != std::errc() || parsed.ptr != given.end() || value < least || value > most) {
        fail(ErrorCode::invalid_argument,
             {name, " is \"", given, "\", and must be a whole number from ", least, " to ", most});
    }
    return value;
}

u32 read_target() {
    const std::string_view given = setting("CUBEX_SIM_TARGET");
    if (given.empty()) return 0;
    if (given == "cuda") return export_not_for_cuda;
    if (given == "vulkan") return export_not_for_vulkan;
    if (given == "cpu") return export_not_for_cpu;
    fail(ErrorCode::invalid_argument, {"CUBEX_SIM_TARGET is \"", given, "\", and must be cuda, vulkan or cpu"});
}

}  // namespace

Settings Settings::from_environment() {
    const Settings usual;
    return {static_cast<u32>(read_setting("CUBEX_SIM_PLANE", usual.plane, 1, widest_plane)),
            read_setting("CUBEX_SIM_SEED", usual.seed, 0, ~u64{0}),
            read_setting("CUBEX_SIM_STEPS", usual.steps, 1, ~u64{0}),
            read_target()};
}

}  // namespace cubex::detail::sim
