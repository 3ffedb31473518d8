// One call of a launcher, and trying it on a variant.
#pragma once
#include "common/device_state.hpp"
#include "common/launch/fit.hpp"
#include "common/launch/joined_arguments.hpp"

namespace cubex::detail {

struct Call {
    const Stream& stream;
    const Launcher& launcher;
    std::span<const Argument> arguments;
    Sizes count;
    Sizes dim;
    Stage stage = Stage::whole;
    std::size_t first = 0;  // the variants before this one have passed it on
    mutable JoinedArguments joined{};
    bool is_small = launcher.variants.size() > 2 && are_small(arguments);

    [[nodiscard]] std::span<const Variant> variants() const { return launcher.variants.subspan(first); }
    [[nodiscard]] std::span<const Argument> arguments_for(const Variant& variant) const {
        return joined.of(variant, arguments);
    }

    [[nodiscard]] StreamState& state() const { return Internals::state(stream); }
    [[nodiscard]] const Adapter& adapter() const { return state().device.adapter; }
};

enum class Outcome : u8 { queued, unfit_device, unfit_arguments };

// Throws for what no variant can get round.
void check_call(const Call& call);

// Has no effect unless the variant fits, and queues nothing at Stage::check.
Outcome attempt(const Call& call, const Variant& variant, Objection& object);

// Throws the error for a call that no variant fits.
[[noreturn]] void explain(const Call& call);

}  // namespace cubex::detail
