#include "common/launch/linked_sets.hpp"

#include <atomic>

#include "common/launch/images.hpp"
#include "common/platform/libraries.hpp"

namespace cubex::detail {
namespace {

constinit std::atomic<const LinkedSet*> latest = nullptr;

}  // namespace

void link_set(LinkedSet& set) noexcept {
    platform::keep_loaded(&set);
    set.next = latest;
    while (!latest.compare_exchange_weak(set.next, &set)) {
    }
}

const LinkedSet* latest_set() { return latest; }

bool program_runs_on(const Adapter& device) {
    Objection silent(false);
    const auto is_own = [&](const Platform& platform) { return platform.backend == device.backend; };
    const auto runs = [&](const Platform& platform) {
        return is_for(device, platform) && device.suits_driver(platform, silent);
    };
    bool any_runs = latest == nullptr;
    for (const LinkedSet* set = latest; set != nullptr; set = set->next) {
        if (std::ranges::any_of(set->platforms, runs)) {
            any_runs = true;
        } else if (std::ranges::any_of(set->platforms, is_own) && !std::ranges::all_of(set->platforms, is_own)) {
            return false;
        }
    }
    return any_runs;
}

bool program_suits_driver(const Adapter& device, Objection& object) {
    bool suits = true;
    for (const LinkedSet* set = latest; set != nullptr; set = set->next) {
        for (const Platform& platform : set->platforms) {
            if (platform.backend != device.backend) continue;
            if (device.suits_driver(platform, object)) return true;
            suits = false;
        }
    }
    return suits;
}

}  // namespace cubex::detail
