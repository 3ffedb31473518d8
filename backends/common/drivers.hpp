// The process's list of devices, and the choice among them.
#pragma once
#include <span>
#include <string_view>

#include "common/device_state.hpp"

namespace cubex::detail {

// One back end, whose driver is loaded when its devices are first wanted.
class Driver {
public:
    Driver(const char* backend_name, Listing (*list)(), bool by_name = false)
        : name(backend_name), only_by_name(by_name), list_(list) {}

    std::span<const std::unique_ptr<DeviceState>> devices();
    // Why `devices` lacks some or all, or else empty.
    [[nodiscard]] const std::string& problem() const { return problem_; }

    const char* const name;
    const bool only_by_name;

private:
    Listing (*list_)();
    std::mutex mutex_;
    bool listed_ = false;
    std::vector<std::unique_ptr<DeviceState>> devices_;
    std::string problem_;
};

// In the order of Backend. Never destroyed, so that a handle may be a static.
std::span<Driver> drivers();

// GPUs, then the host's processors, then what emulates a GPU, and last those that the program has no code for. Never
// one that must be named, nor one whose driver is too old. Stopping at the first GPU that will do spares loading the
// other drivers.
std::vector<Device> ranked_devices(std::span<Driver> candidates, bool stops_at_gpu);

// The first of those.
Device first_device(std::span<Driver> candidates);

// The device that `id` names. `origin` tells a message where the name came from.
Device named_device(std::span<Driver> candidates, std::string_view id, std::string_view origin);

}  // namespace cubex::detail
