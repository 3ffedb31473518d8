// The choice of a variant: the fastest that fits where that is known, and otherwise the first.
#include <algorithm>

#include "common/arithmetic.hpp"
#include "common/memory/transfer.hpp"
#include "common/tuning/tuner.hpp"

namespace cubex::detail {
namespace {

void load(OpenDevice& device, const Launcher& launcher) {
    Objection object(false);
    for (const Variant& variant : launcher.variants) {
        const Image* image = nullptr;
        if (!fits_device(device.adapter, variant, image, object)) continue;
        for (const Launcher* step : variant.steps) load(device, *step);
        const Triple dim{variant.cube[0], variant.cube[1], variant.cube[2]};
        const bool is_fixed = dim[0] != 0 && !variant.sizes_shared;
        if (image != nullptr && (is_fixed || !device.adapter.capabilities.program_per_cube))
            device.programs.find(device, variant, *image, dim, 0);
    }
}

// Steps that pass a call on may count on the variants before them, which a ranking skips.
bool is_dead_end(const Call& call, const Variant& variant) {
    if (!variant.passes_on) return false;
    Objection object(false);
    try {
        attempt({call.stream, call.launcher, call.arguments, call.count, call.dim, Stage::check, call.first},
                variant,
                object);
    } catch (const Error& error) {
        if (error.code() == ErrorCode::no_variant || error.code() == ErrorCode::no_code) return true;
        throw;
    }
    return false;
}

bool is_ranked(const Call& call) {
    return call.launcher.variants.size() > 1 && (!call.launcher.tuned.empty() || call.state().device.owner.tunes);
}

const Variant& choose_variant(const Call& call) {
    check_call(call);
    Objection object(false);
    if (is_ranked(call)) {
        for (const Variant* variant : ranking_for(call)) {
            if (variant < call.variants().data() || is_dead_end(call, *variant)) continue;
            if (attempt(call, *variant, object) == Outcome::queued) return *variant;
        }
    }
    for (const Variant& variant : call.variants()) {
        if (attempt(call, variant, object) == Outcome::queued) return variant;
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
    Call call{plan.stream, launcher, arguments, {1, 1, 1}, {1, 1, 1}, plan.stage};
    const u32 nth = plan.launches++;
    if (nth >= std::size(plan.taken) || is_ranked(call)) return void(choose_variant(call));
    call.first = plan.taken[nth];
    plan.taken[nth] = static_cast<u32>(&choose_variant(call) - launcher.variants.data());
}

void pass_on(const Plan& plan, std::initializer_list<Argument> arguments) {
    const auto next = static_cast<std::size_t>(&plan.variant + 1 - plan.launcher.variants.data());
    choose_variant({plan.stream, plan.launcher, arguments, {1, 1, 1}, {1, 1, 1}, plan.stage, next});
}

// The turns before the first such question are all that is checked ahead, since a greatest count may be huge.
bool has_closed(const Plan& plan, const Argument& gate) {
    if (plan.stage == Stage::check) return true;
    const Work work(Internals::state(plan.stream));
    u32 is_open = 1;
    if (work.keep == nullptr) read(work, {gate.allocation, gate.offset, sizeof is_open}, &is_open);
    return is_open == 0;
}

u64 device_shared_bytes(const Plan& plan) {
    return Internals::state(plan.stream).device.adapter.properties.shared_bytes;
}

Argument with_axes(Argument buffer, std::span<const std::size_t> axes) {
    const std::size_t rank = axes.size() / 2;
    buffer.size = tensor_span(axes.first(rank), axes.last(rank), buffer.size);
    buffer.rank = static_cast<u32>(rank);
    buffer.shape = axes.data();
    buffer.strides = axes.data() + rank;
    return buffer;
}

void take_shared(SizedShared& shared, u32 slot, u64 count, u32 element_bytes, u32 alignment) {
    const u64 offset = saturating_product(divide_up(shared.bytes, alignment), alignment);
    shared.counts[slot] = static_cast<u32>(count);
    shared.offsets[slot] = static_cast<u32>(offset);
    shared.bytes = saturating_sum(offset, saturating_product(count, element_bytes));
}

u64 address_of(const Argument& memory) {
    return memory.allocation == nullptr ? 0 : memory.allocation->address + memory.offset;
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
