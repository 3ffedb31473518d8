// The simulator as a device: its settings, its images, and what is left after a fault.
#include <algorithm>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstring>

#include "cluster_bugs.cubex.hpp"
#include "common/device_state.hpp"
#include "faults.cubex.hpp"
#include "races.cubex.hpp"
#include "runtime/refusal.hpp"
#include "sim/simulate.hpp"
#include "support/sequences.hpp"
#include "support/setting.hpp"
#include "support/system.hpp"

using namespace cubex;

namespace {

std::vector<u32> tickets(const char* seed) {
    const test::Setting order("CUBEX_SIM_SEED", seed);
    const Device device = Device::open("sim");
    auto y = device.upload(std::vector<u32>(1 + 64 * 16));
    faults::tickets(device.stream(), CubeCount(16), y);
    return y.view(1, y.size() - 1).download();
}

}  // namespace

TEST_CASE("the simulator is never chosen unasked") {
    for (const Device& device : Device::all()) CHECK(device.backend() != Backend::sim);
    CHECK(Device::open("sim").backend() == Backend::sim);
}

TEST_CASE("the device is usable after a fault") {
    const Device device = Device::open("sim");
    auto y = device.upload(std::vector<u32>(16));
    CHECK_REFUSED(races::same_element(device.stream(), CubeCount(1), y),
                  kernel_failed,
                  "same_element (same_element_0) failed on sim:0");
    races::same_element_mended(device.stream(), CubeCount(2), y);
    CHECK_ELEMENTS(y, test::tabulate<u32>(16, [](auto i) { return i % 8; }));
}

TEST_CASE("a seed shuffles units, planes and cubes, the same way each time") {
    CHECK_ELEMENTS(tickets("0"), test::counting<u32>(1024));
    const std::vector<u32> shuffled = tickets("7");
    CHECK(std::ranges::is_permutation(shuffled, tickets("0")));
    CHECK(shuffled == tickets("7"));
    CHECK(shuffled != tickets("8"));

    // The first units of each two neighbours, of each cube's two planes, and of each two cubes.
    for (const std::size_t apart : {1U, 32U, 64U}) {
        bool swapped = false;
        for (std::size_t i = 0; i < shuffled.size(); i += 2 * apart)
            swapped = swapped || shuffled[i] > shuffled[i + apart];
        CHECK(swapped);
    }
}

TEST_CASE("with a target, the simulator takes only that target's variants") {
    for (const auto& [target, expected] : {std::pair{"", 1U}, {"cuda", 1U}, {"vulkan", 2U}, {"cpu", 3U}}) {
        CAPTURE(target);
        const test::Setting chosen("CUBEX_SIM_TARGET", target);
        detail::DeviceState state(std::move(detail::sim::about.list().adapters.at(0)));
        const Device device = state.handle();
        auto y = device.allocate<u32>(1);
        cluster_bugs::which(device.stream(), CubeCount(2), y);
        CHECK_ELEMENTS(y, {expected});
    }
    const test::Setting chosen("CUBEX_SIM_TARGET", "metal");
    CHECK_REFUSED(detail::sim::about.list(),
                  invalid_argument,
                  R"(CUBEX_SIM_TARGET is "metal", and must be cuda, vulkan or cpu)");
}

TEST_CASE("a plane may have from 1 to 64 units") {
    for (u32 plane = 1; plane <= 64; ++plane) {
        CAPTURE(plane);
        const test::Setting size("CUBEX_SIM_PLANE", std::to_string(plane));
        detail::DeviceState state(std::move(detail::sim::about.list().adapters.at(0)));
        const Device device = state.handle();
        CHECK(device.properties().plane_size == plane);
        auto y = device.allocate<u32>(134);
        faults::planes(device.stream(), CubeCount(1), y);
        CHECK_ELEMENTS(y, test::tabulate<u32>(134, [&](std::size_t i) {
                           return i < 67 ? std::min<std::size_t>(plane, 67 - i / plane * plane)
                                         : (i - 67) * (i - 66) / 2;
                       }));
    }
}

TEST_CASE("a bad setting is refused by name") {
    const Device device = Device::open("sim");
    auto y = device.upload(std::vector<u32>(65));
    for (const char* value : {"0", "65", "-1", "8x", "8 8", "wide", "4294967304"}) {
        const test::Setting size("CUBEX_SIM_PLANE", value);
        CHECK_REFUSED(detail::sim::about.list(),
                      invalid_argument,
                      "CUBEX_SIM_PLANE is \"" + std::string(value) + "\", and must be a whole number from 1 to 64");
    }
    for (const auto& [name, value] :
         {std::pair{"CUBEX_SIM_SEED", "1.5"}, {"CUBEX_SIM_SEED", "18446744073709551616"}, {"CUBEX_SIM_STEPS", "0"}}) {
        const test::Setting bad(name, value);
        CHECK_REFUSED(faults::tickets(device.stream(), CubeCount(1), y),
                      invalid_argument,
                      std::string(name) + " is \"" + value);
    }
}

TEST_CASE("an image of another version, or one cut short, is refused") {
    const auto decode = [](detail::encoding::Header header) {
        std::vector<unsigned char> image(sizeof header);
        std::memcpy(image.data(), &header, sizeof header);
        return detail::sim::Code(image).instructions.size();
    };
    CHECK(decode({detail::encoding::version, 0, 0, 0, 0, 1, 0}) == 0);
    CHECK_REFUSED(decode({detail::encoding::version + 1, 0, 0, 0, 0, 1, 0}), no_code, "another version of cubex");
    CHECK_REFUSED(decode({detail::encoding::version, 1, 0, 0, 0, 1, 0}), no_code, "generate the kernels again");
}

TEST_CASE("only the memory that a launch touches has a shadow") {
    const Device device = Device::open("sim");
    auto y = device.allocate<u32>(std::size_t{1} << 24);
    const u64 before = test::peak_resident_bytes();
    faults::far_apart(device.stream(), CubeCount(1), y);
    CHECK_ELEMENTS(y.view(y.size() / 64 * 63, 1).download(), {1});
    // The shadow of the whole buffer would take 576 MiB.
    CHECK(test::peak_resident_bytes() - before < 16 << 20);
}
