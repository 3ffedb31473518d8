// Which device and which code a default build takes on GPUs and drivers that only a mock stands for.
#include <cuda.h>

#include "common/drivers.hpp"
#include "cuda/architecture.hpp"
#include "gpus.cubex.hpp"
#include "runtime/mocked/mock_driver.hpp"
#include "runtime/refusal.hpp"

using namespace cubex;
using namespace cubex::detail;

namespace {

struct Machine {
    explicit Machine(int architecture, int version = CUDA_VERSION) { mock_gpu(architecture, version); }

    Driver drivers[2] = {{"cuda", cuda::about.list}, {"cpu", cpu::about.list}};
};

std::string target_on(const Device& device) {
    Buffer<u32> y = device.allocate<u32>(1);
    return launches_of([&] { gpus::mark(device.stream(), y); }).at(0).target;
}

std::string best_target(int architecture, int version = CUDA_VERSION) {
    Machine machine(architecture, version);
    return target_on(first_device(machine.drivers));
}

}  // namespace

TEST_CASE("a default build has a cubin for each desktop and server GPU from Turing on") {
    CHECK(best_target(75) == "sm_75");
    for (const int architecture : {80, 86, 89}) CHECK(best_target(architecture) == "sm_80");
    CHECK(best_target(90) == "sm_90a");
    for (const int architecture : {100, 103}) CHECK(best_target(architecture) == "sm_100");
    for (const int architecture : {120, 121}) CHECK(best_target(architecture) == "sm_120");
}

TEST_CASE("the best device is not a GPU that the program has no code for, and a Jetson takes no other's cubin") {
    for (const int architecture : {70, 87, 110, 130}) {
        Machine machine(architecture);
        CHECK(target_on(first_device(machine.drivers)) == "cpu");
        CHECK(ranked_devices(machine.drivers, false).back().id() == "cuda:0");
        CHECK_REFUSED(target_on(named_device(machine.drivers, "cuda", "the device")),
                      no_code,
                      "-Dcubex:architectures=sm_" + std::to_string(architecture));
    }
}

TEST_CASE("a driver of an earlier major version is passed over, and named with both versions") {
    const int earlier = CUDA_VERSION / 1000 * 1000 - 920;
    CHECK(best_target(90, earlier) == "cpu");
    CHECK(best_target(90, CUDA_VERSION / 1000 * 1000) == "sm_90a");
    Machine machine(90, earlier);
    CHECK(ranked_devices(machine.drivers, false).size() == 1);
    CHECK_REFUSED(named_device(machine.drivers, "cuda", "the device"),
                  no_device,
                  concat("compiled by CUDA ",
                         cuda::show_version(CUDA_VERSION),
                         ", and the NVIDIA driver is for CUDA ",
                         cuda::show_version(earlier)));
}
