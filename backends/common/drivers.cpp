#include "common/drivers.hpp"

#include <algorithm>
#include <charconv>

#include "common/errors.hpp"
#include "common/launch/linked_sets.hpp"

namespace cubex::detail {
namespace {

int rank(const Device& device) {
    const int kind = device.properties().is_gpu ? 0 : about(device.backend()).is_host ? 1 : 2;
    return program_runs_on(Internals::state(device).adapter()) ? kind : 3 + kind;
}

// Empty unless the device's driver is too old.
std::string why_unusable(const DeviceState& device) {
    Objection object(true);
    if (program_suits_driver(device.adapter(), object)) return {};
    return concat(device.adapter().label(), " cannot run this program: ", object.words());
}

}  // namespace

std::span<const std::unique_ptr<DeviceState>> Driver::devices() {
    refuse_forked_child();
    const std::scoped_lock lock(mutex_);
    if (listed_) return devices_;
    Listing listing = list_();
    std::vector<std::unique_ptr<DeviceState>> devices;
    for (std::unique_ptr<Adapter>& adapter : listing.adapters) {
        adapter->index = static_cast<u32>(devices.size());
        adapter->id = concat(name, ":", adapter->index);
        devices.push_back(std::make_unique<DeviceState>(std::move(adapter)));
    }
    devices_ = std::move(devices);
    problem_ = std::move(listing.problem);
    listed_ = true;
    return devices_;
}

std::span<Driver> drivers() {
#define CUBEX_DRIVER(backend) Driver(backend::about.name, backend::about.list, backend::about.only_by_name),
    static auto* const all = new std::array{CUBEX_DETAIL_BACKENDS(CUBEX_DRIVER)};
#undef CUBEX_DRIVER
    return *all;
}

std::vector<Device> ranked_devices(std::span<Driver> candidates, bool stops_at_gpu) {
    std::vector<Device> devices;
    for (Driver& driver : candidates) {
        if (driver.only_by_name) continue;
        for (const auto& device : driver.devices()) {
            if (Objection silent(false); !program_suits_driver(device->adapter(), silent)) continue;
            devices.push_back(device->handle());
            if (stops_at_gpu && rank(devices.back()) == 0) return {devices.back()};
        }
    }
    std::ranges::stable_sort(devices, {}, rank);
    return devices;
}

Device first_device(std::span<Driver> candidates) {
    const std::vector<Device> devices = ranked_devices(candidates, true);
    if (!devices.empty()) return devices.front();
    std::string problems;
    for (Driver& driver : candidates) {
        if (driver.only_by_name) continue;
        for (const auto& device : driver.devices()) problems += "\n  " + why_unusable(*device);
        if (!driver.problem().empty()) problems += concat("\n  ", driver.name, ": ", driver.problem());
    }
    fail(ErrorCode::no_device, {"there is no usable device:", problems});
}

Device named_device(std::span<Driver> candidates, std::string_view id, std::string_view origin) {
    const std::string subject = concat(origin, " \"", id, "\"");
    const std::string_view name = id.substr(0, id.find(':'));

    std::size_t index = 0;
    if (name.size() != id.size()) {
        const char* const end = id.data() + id.size();
        const auto parsed = std::from_chars(id.data() + name.size() + 1, end, index);
        if (parsed.ec != std::errc() || parsed.ptr != end) {
            fail(ErrorCode::no_device, {subject, " needs a device's index after the colon, as in ", name, ":0"});
        }
    }

    for (Driver& driver : candidates) {
        if (name != driver.name) continue;
        if (index < driver.devices().size()) {
            DeviceState& device = *driver.devices()[index];
            if (const std::string why = why_unusable(device); !why.empty()) fail(ErrorCode::no_device, {why});
            return device.handle();
        }
        std::string known;
        for (const auto& device : driver.devices()) known += "\n  there is " + device->adapter().label();
        if (!driver.problem().empty()) known += "\n  " + driver.problem();
        fail(ErrorCode::no_device, {subject, " names no usable device:", known});
    }
    std::vector<const char*> names;
    for (const AboutBackend* backend : all_backends) names.push_back(backend->name);
    fail(ErrorCode::no_device, {subject, " names no back end; use ", join_choices(names), ", with an optional :index"});
}

}  // namespace cubex::detail
