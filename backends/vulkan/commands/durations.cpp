#include "vulkan/commands/durations.hpp"

#include <bit>
#include <cstring>

#include "vulkan/pipelines.hpp"

namespace cubex::detail::vulkan {
namespace {

constexpr std::size_t most_kinds = 1 << 16;

// A word may be an integer or a float. A small one counts by its width, and any other by a float's sign and exponent.
u64 magnitude(u32 word) { return word >> 23 == 0 ? static_cast<u32>(std::bit_width(word)) : 32 + (word >> 23); }

}  // namespace

Durations::Kind Durations::kind_of(const Dispatch& work) {
    const auto& pipeline = static_cast<const Pipeline&>(work.program);
    auto kind = reinterpret_cast<Kind>(&pipeline);
    const auto add = [&](u32 word) { kind = (std::rotl(kind, 23) ^ magnitude(word)) * 0x9E37'79B9'7F4A'7C15; };
    for (const u32 cubes : work.count) add(cubes);
    for (const Field& field : pipeline.fields) {
        if (field.source == Source::address || field.source == Source::address_low || field.source == Source::locals)
            continue;
        for (u32 first = 0; first < field.bytes; first += 4) {
            u32 word = 0;
            std::memcpy(&word, &work.block[field.offset + first], std::min<u32>(field.bytes, 4));
            add(word);
        }
    }
    return kind;
}

std::optional<double> Durations::seconds(Kind kind) const {
    const auto found = seconds_.find(kind);
    return found != seconds_.end() ? std::optional(found->second) : std::nullopt;
}

void Durations::note(Kind kind, double seconds) {
    if (seconds_.size() == most_kinds) seconds_.clear();
    seconds_[kind] = seconds;
}

void Durations::check(double expected, double taken) {
    const bool too_long = taken > 2 * Budget::most_seconds;
    const bool too_short = expected > Budget::most_seconds / 2 && taken < expected / 8;
    if (too_long || too_short) seconds_.clear();
}

}  // namespace cubex::detail::vulkan
