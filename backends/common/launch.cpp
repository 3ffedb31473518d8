// The choice of a variant: the fastest that fits where that is known, and otherwise the first.
#include <algorithm>

#include "common/tuner.hpp"

namespace cubex::detail {
namespace {

void load(OpenDevice& device, const Launcher& launcher) {
    Objection object(false);
    for (const Variant& variant : launcher.variants) {
        const Image* image = nullptr;
        if (!fits_device(device.adapter, variant, image, object)) continue;
        for (const Launcher* step : variant.steps) load(device, *step);
        const Triple dim{variant.cube[0], variant.cube[1], variant.cube[2]};
        if (image != nullptr && (dim[0] != 0 || !device.adapter.capabilities.program_per_cube))
            device.programs.find(device, variant, *image, dim);
    }
}

void choose_variant(const Call& call) {
    const Launcher& launcher = call.launcher;
    check_call(call);
    Objection object(false);
    if (launcher.variants.size() > 1 && (!launcher.tuned.empty() || call.state().device.owner.tunes)) {
        for (const Variant* variant : ranking_for(call)) {
            if (attempt(call, *variant, object) == Outcome::queued) return;
        }
    }
    for (const Variant& variant : launcher.variants) {
        if (attempt(call, variant, object) == Outcome::queued) return;
    }
    explain(call);
}

}  // namespace

void launch(const Stream& stream, const Launcher& launcher, std::initializer_list<Argument> arguments, CubeCount count,
            CubeDim dim) {
    require_usable(Internals::state(stream).device.adapter);
    choose_variant({stream, launcher, arguments, {count.x, count.y, count.z}, {dim.x, dim.y, dim.z}});
}

void launch(const Plan& plan, const Launcher& launcher, std::initializer_list<Argument> arguments) {
    choose_variant({plan.stream, launcher, arguments, {1, 1, 1}, {1, 1, 1}, plan.stage});
}

void warm_up(const Device& device, std::initializer_list<const Launcher*> launchers, std::string_view name) {
    const auto is_wanted = [&](const Launcher* launcher) { return name.empty() || name == launcher->name; };
    if (!name.empty() && std::ranges::none_of(launchers, is_wanted))
        fail(ErrorCode::invalid_argument, {"cannot warm up \"", name, "\": this kernel set has no such launcher"});
    OpenDevice& open = Internals::state(device).open();
    for (const Launcher* launcher : launchers) {
        if (is_wanted(launcher)) load(open, *launcher);
    }
}

}  // namespace cubex::detail
