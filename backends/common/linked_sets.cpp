#include "common/linked_sets.hpp"

#include <atomic>

#include "common/images.hpp"

namespace cubex::detail {
namespace {

constinit std::atomic<const LinkedSet*> latest = nullptr;

}  // namespace

void link_set(LinkedSet& set) noexcept {
    set.next = latest;
    while (!latest.compare_exchange_weak(set.next, &set)) {
    }
}

bool program_runs_on(const Adapter& device) {
    Objection silent(false);
    const auto is_own = [&](Platform platform) { return backend_of(platform) == device.backend; };
    const auto runs = [&](Platform platform) {
        return is_for_architecture(device, platform) && suits_driver(device, platform, silent);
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
        for (const Platform platform : set->platforms) {
            if (backend_of(platform) != device.backend) continue;
            if (suits_driver(device, platform, object)) return true;
            suits = false;
        }
    }
    return suits;
}

}  // namespace cubex::detail
