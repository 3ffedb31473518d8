// A suite apart, since a process looks for its drivers only once.
#include <cstdlib>

#include "runtime/refusal.hpp"

TEST_CASE("a machine whose drivers offer nothing gets an error, not a crash") {
    unsetenv("CUBEX_DEVICE");
    setenv("CUDA_VISIBLE_DEVICES", "-1", 1);
    setenv("VK_DRIVER_FILES", "/nonexistent.json", 1);
    setenv("CUBEX_CPU_THREADS", "none", 1);
    CHECK(cubex::Device::all().empty());
    CHECK_REFUSED(cubex::Device::best(), no_device, "cubex: there is no usable device:\n  cuda: ");
    CHECK_REFUSED(cubex::Device::open("vulkan"), no_device, "Vulkan");
}
