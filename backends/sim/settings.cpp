#include "sim/settings.hpp"

#include <cubex/ir/ops.hpp>

#include "common/settings.hpp"

namespace cubex::detail::sim {
namespace {

u32 read_target() {
    constexpr u32 excuses[] = {export_not_for_cuda, export_not_for_vulkan, export_not_for_cpu};
    const std::optional<std::size_t> target = choice_setting("CUBEX_SIM_TARGET", {"cuda", "vulkan", "cpu"});
    return target ? excuses[*target] : 0;
}

}  // namespace

Settings Settings::from_environment() {
    const Settings usual;
    return {static_cast<u32>(number_setting("CUBEX_SIM_PLANE", 1, widest_plane).value_or(usual.plane)),
            number_setting("CUBEX_SIM_SEED", 0, ~u64{0}).value_or(usual.seed),
            number_setting("CUBEX_SIM_STEPS", 1, ~u64{0}).value_or(usual.steps),
            read_target()};
}

}  // namespace cubex::detail::sim
