#include "common/drivers.hpp"

#include <algorithm>
#include <charconv>

#include "common/text.hpp"

namespace cubex::detail {

std::span<const std::unique_ptr<DeviceState>> Driver::devices() {
    std::call_once(listed_, [this] {
        Listing listing = list_();
        problem_ = std::move(listing.problem);
        for (std::unique_ptr<Adapter>& adapter : listing.adapters) {
            adapter->index = static_cast<u32>(devices_.size());
            adapter->id = text({name, ":", adapter->index});
            devices_.push_back(std::make_unique<DeviceState>(std::move(adapter)));
        }
    });
    return devices_;
}

std::span<Driver> drivers() {
    static auto* const all = new std::array{Driver("cuda", list_cuda_devices),
                                            Driver("vulkan", list_vulkan_devices),
                                            Driver("cpu", list_cpu_devices),
                                            Driver("sim", list_sim_devices)};
    return *all;
}

std::vector<Device> ranked_devices(std::span<Driver> candidates, bool stops_at_gpu) {
    std::vector<Device> devices;
    for (Driver& driver : candidates) {
        if (std::string_view(driver.name) == "sim") continue;
        for (const auto& device : driver.devices()) {
            devices.push_back(device->handle());
            if (stops_at_gpu && devices.back().properties().is_gpu) return {devices.back()};
        }
    }
    std::ranges::stable_sort(devices, {}, [](const Device& device) {
        return device.properties().is_gpu ? 0 : device.backend() == Backend::cpu ? 1 : 2;
    });
    return devices;
}

Device first_device(std::span<Driver> candidates) {
    const std::vector<Device> devices = ranked_devices(candidates, true);
    if (!devices.empty()) return devices.front();
    std::string problems;
    for (const Driver& driver : candidates) {
        if (!driver.problem().empty()) problems += text({"\n  ", driver.name, ": ", driver.problem()});
    }
    fail(ErrorCode::no_device, {"there is no usable device:", problems});
}

Device named_device(std::span<Driver> candidates, std::string_view id, std::string_view origin) {
    const std::string subject = text({origin, " \"", id, "\""});
    const std::string_view name = id.substr(0, id.find(':'));

    std::size_t index = 0;
    if (name.size() != id.size()) {
        const char* const end = id.data() + id.size();
        const auto parsed = std::from_chars(id.data() + name.size() + 1, end, index);
        if (parsed.ec != std::errc() || parsed.ptr != end) {
            fail(ErrorCode::no_device, {subject, " needs a device's index after the colon, as in vulkan:0"});
        }
    }

    for (Driver& driver : candidates) {
        if (name != driver.name) continue;
        if (index < driver.devices().size()) return driver.devices()[index]->handle();
        std::string known;
        for (const auto& device : driver.devices()) known += "\n  there is " + device->adapter().label();
        if (!driver.problem().empty()) known += "\n  " + driver.problem();
        fail(ErrorCode::no_device, {subject, " names no usable device:", known});
    }
    fail(ErrorCode::no_device, {subject, " names no back end; use cuda, vulkan, cpu or sim, with an optional :index"});
}

}  // namespace cubex::detail
