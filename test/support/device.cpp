#include "support/device.hpp"

#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "support/drivers.hpp"
#include "support/excuse.hpp"

namespace {

std::optional<cubex::Device> opened;

// Asks the system and not the runtime, since a runtime that overlooked a driver would then skip its own tests.
bool driver_is_missing() {
    const char* variable = std::getenv("CUBEX_DEVICE");
    const std::string_view wanted = variable != nullptr ? variable : "";
    if (wanted.starts_with("vulkan")) return test::vulkan_symbol("vkGetInstanceProcAddr") == nullptr;
    if (!wanted.starts_with("cuda")) return false;
    void* const start = test::cuda_symbol("cuInit");
    return start == nullptr || reinterpret_cast<int (*)(unsigned)>(start)(0) != 0;
}

const test::Excuse no_driver([]() -> std::string {
    return driver_is_missing() ? "this machine has no such driver" : "";
});

// What a kernel may need that not every device has. Any other refusal is a failure.
const test::Pardon lack([](const std::string& message) {
    const cubex::DeviceFeatures has = test::device().properties().features;
    const auto needs = [&](const char* what) { return message.find(std::string("it needs ") + what) != message.npos; };
    return (!has.f64 && needs("f64")) || (!has.special_floats && needs("floats that keep")) ||
           (!has.atomics_64_bit && (needs("64-bit atomics") || needs("64-bit shared"))) ||
           (!has.divergent_planes && (needs("maximal reconvergence") || needs("planes that reconverge")));
});

// Closes the device while the validation layer is still whole, so that it can report what leaked.
struct Closer : Catch::EventListenerBase {
    using EventListenerBase::EventListenerBase;
    void testRunEnded(const Catch::TestRunStats&) override { opened.reset(); }
};

}  // namespace

CATCH_REGISTER_LISTENER(Closer)

cubex::Device test::device() {
    if (!opened) opened = cubex::Device::best();
    return *opened;
}

cubex::Device test::fresh_device() {
    opened.reset();
    device().set_tuning(false);
    device().set_memory_limit(~cubex::u64{0});
    return device();
}
