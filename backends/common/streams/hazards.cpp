#include "common/streams/hazards.hpp"

#include <utility>

#include "common/arithmetic.hpp"

namespace cubex::detail {
namespace {

// No allocation has these addresses, so they can stand for other things.
constexpr u64 any_adopted_memory = 0;
constexpr u64 any_log = 1;

// An atomic of 16 bits rewrites the word that holds it.
constexpr u64 word_bytes = 4;

}  // namespace

void Touches::add(Region region, bool writes) {
    if (region.bytes == 0) return;
    const u64 first = address_of(region);
    all.push_back({first - first % word_bytes, round_up(first + region.bytes, word_bytes), writes});
    // The caller may have given one piece of memory two addresses.
    if (region.allocation->ledger.is_adopted) all.push_back({any_adopted_memory, any_adopted_memory + 1, writes});
}

void Touches::write_log() { all.push_back({any_log, any_log + 1, true}); }

bool Hazards::Ranges::meet(const Touch& touch) const {
    const auto after = ends_.lower_bound(touch.end);
    return after != ends_.begin() && std::prev(after)->second > touch.first;
}

void Hazards::Ranges::add(const Touch& touch) {
    u64 first = touch.first;
    u64 end = touch.end;
    while (meet(touch)) {
        const auto met = ends_.extract(std::prev(ends_.lower_bound(touch.end)));
        first = std::min(first, met.key());
        end = std::max(end, met.mapped());
    }
    ends_.emplace(first, end);
}

bool Hazards::admit(std::span<const Touch> touches) {
    const auto conflicts = [&](const Touch& touch) { return (touch.writes ? touched_ : written_).meet(touch); };
    const bool joins = std::exchange(has_begun_, true) && std::ranges::none_of(touches, conflicts);
    if (!joins) touched_ = written_ = {};
    for (const Touch& touch : touches) {
        touched_.add(touch);
        if (touch.writes) written_.add(touch);
    }
    return joins;
}

}  // namespace cubex::detail
