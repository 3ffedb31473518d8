// cubex-info: what cubex makes of this machine's devices, as text for a bug report.
#include <iostream>

#include "common/drivers.hpp"
#include "common/errors.hpp"
#include "common/launch/linked_sets.hpp"
#include "info/self_test.hpp"

namespace cubex::info {
namespace {

using namespace detail;

constexpr const char* usage = R"(usage: cubex-info [--self-test] [DEVICE...]

Lists each device with its driver, limits and features, and says why any was passed over.
A DEVICE is named as in the list, and leaves out the others.

  --self-test   also run a few kernels on each, and compare the results with the host's
  -h, --help    print this
)";

std::string features_of(const DeviceFeatures& has, bool wanted) {
    const std::pair<const char*, bool> all[] = {{"f64", has.f64},
                                                {"special_floats", has.special_floats},
                                                {"planes", has.planes},
                                                {"divergent_planes", has.divergent_planes},
                                                {"atomics_64_bit", has.atomics_64_bit},
                                                {"fragments_f16", has.fragments_f16},
                                                {"fragments_bf16", has.fragments_bf16},
                                                {"fragments_i8", has.fragments_i8},
                                                {"fragments_tf32", has.fragments_tf32},
                                                {"fragments_fp8", has.fragments_fp8},
                                                {"fragments_f64", has.fragments_f64},
                                                {"clusters", has.clusters},
                                                {"grid_barrier", has.grid_barrier},
                                                {"hopper", has.hopper}};
    std::vector<const char*> names;
    for (const auto& [name, is_there] : all) {
        if (is_there == wanted) names.push_back(name);
    }
    return names.empty() ? "none" : join(names, ", ");
}

// Gives whether this program can use it.
bool describe(const Adapter& device) {
    const DeviceProperties& has = device.properties;
    const auto row = [](const char* name, const std::string& value) {
        std::cout << "  " << name << ": " << value << '\n';
    };
    const auto three = [](const auto& sizes) { return concat(sizes.x, " x ", sizes.y, " x ", sizes.z); };
    std::cout << '\n' << device.id << ", " << device.name << '\n';
    if (!has.driver.empty()) row("driver", has.driver);
    row("architecture", concat(has.architecture, has.is_gpu ? ", a GPU" : ", on the host's processors"));
    row("cores", concat(has.cores));
    row("memory",
        concat(has.memory_bytes >> 20, " MiB, and at most ", has.max_allocation_bytes >> 20, " in one buffer"));
    row("cube",
        concat(has.max_cube_units,
               " units, up to ",
               three(has.max_cube_dim),
               ", with ",
               has.shared_bytes,
               " bytes of shared memory"));
    row("grid", three(has.max_cube_count));
    row("plane", concat(has.plane_size, " units"));
    row("has", features_of(has.features, true));
    row("lacks", features_of(has.features, false));
    for (const auto& [name, value] : device.details()) row(name, value);

    Objection object(true);
    if (!program_suits_driver(device, object)) {
        row("passed over", object.words());
    } else if (!program_runs_on(device)) {
        row("passed over",
            concat("cubex was built with no code for it. Add ",
                   has.architecture,
                   " to the Meson option `architectures`"));
    } else {
        return true;
    }
    return false;
}

std::vector<Device> describe_all() {
    std::vector<Device> usable;
    for (Driver& driver : drivers()) {
        if (driver.only_by_name) continue;
        for (const auto& device : driver.devices()) {
            if (describe(device->adapter())) usable.push_back(device->handle());
        }
        if (driver.problem().empty()) continue;
        std::cout << '\n' << driver.name << ": " << driver.problem() << '\n';
        std::cout << "  what to do: " << all_backends[&driver - drivers().data()]->remedy << '\n';
    }
    try {
        const Device best = Device::best();
        std::cout << "\nDevice::best() is " << best.id() << '\n';
    } catch (const Error& error) {
        std::cout << "\nDevice::best() fails: " << reason(error) << '\n';
    }
    return usable;
}

Device reference_device() {
    for (Driver& driver : drivers()) {
        if (!driver.devices().empty() && driver.devices()[0]->adapter().is_host()) return driver.devices()[0]->handle();
    }
    fail(ErrorCode::no_device, {"the self-test needs a cubex that was built with a back end for the host"});
}

int run(const std::vector<std::string_view>& words) {
    bool tests = false;
    std::vector<Device> devices;
    for (const std::string_view word : words) {
        if (word == "-h" || word == "--help") {
            std::cout << usage;
            return 0;
        }
        if (word == "--self-test") {
            tests = true;
        } else if (word.starts_with('-')) {
            fail(ErrorCode::invalid_argument, {"there is no option \"", word, "\". --help lists them"});
        } else {
            devices.push_back(Device::open(word));
        }
    }
    std::cout << "cubex " CUBEX_BUILT_AS "\n";
    for (const Device& device : devices) describe(Internals::state(device).adapter());
    if (devices.empty()) devices = describe_all();
    if (!tests) return 0;

    const Device reference = reference_device();
    int failures = 0;
    for (const Device& device : devices) {
        if (device == reference && devices.size() > 1) continue;
        std::cout << "\nself-test of " << device.id() << ", against " << reference.id() << '\n';
        failures += self_test(device, reference);
    }
    std::cout << '\n' << failures << " failed\n";
    return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace cubex::info

int main(int argc, char** argv) try {
    return cubex::info::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
