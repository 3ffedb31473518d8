#include "common/drivers.hpp"

#include <charconv>

#include "common/text.hpp"

namespace cubex::detail {

#ifndef CUBEX_WITH_CUDA
Listing list_cuda_devices() { return {{}, "cubex was built without CUDA (the Meson option `cuda`)"}; }
#endif
#ifndef CUBEX_WITH_VULKAN
Listing list_vulkan_devices() { return {{}, "cubex was built without Vulkan (the Meson option `vulkan`)"}; }
#endif

std::span<const std::unique_ptr<DeviceState>> Driver::devices() {
    std::call_once(listed_, [this] {
        Listing listing = list_();
        problem_ = std::move(listing.problem);
        for (std::unique_ptr<Adapter>& adapter : listing.adapters) {
            adapter->id = text({name, ":", devices_.size()});
            devices_.push_back(std::make_unique<DeviceState>(std::move(adapter)));
        }
    });
    return devices_;
}

std::span<Driver> drivers() {
    static auto* const all = new std::array{Driver("cuda", list_cuda_devices), Driver("vulkan", list_vulkan_devices)};
    return *all;
}

Device first_device(std::span<Driver> candidates) {
    std::string problems;
    for (Driver& driver : candidates) {
        if (!driver.devices().empty()) return driver.devices().front()->handle();
        problems += text({"\n  ", driver.name, ": ", driver.problem()});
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
    const bool planned = name == "cpu" || name == "sim";
    fail(ErrorCode::no_device,
         {subject,
          planned ? " names a back end that this version of cubex does not have" : " names no back end",
          "; use cuda or vulkan, with an optional :index"});
}

}  // namespace cubex::detail
