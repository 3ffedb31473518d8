// A suite apart, since a process looks for its drivers only once.
#include <cstdlib>

#include "runtime/refusal.hpp"

TEST_CASE("a machine whose drivers offer nothing has the CPU or an error, and a wrong setting is never passed over") {
    unsetenv("CUBEX_DEVICE");
    setenv("CUDA_VISIBLE_DEVICES", "-1", 1);
    setenv("VK_DRIVER_FILES", "/nonexistent.json", 1);
    CHECK_REFUSED(cubex::Device::open("cuda"), no_device, "names no usable device");
    CHECK_REFUSED(cubex::Device::open("vulkan"), no_device, "Vulkan");
#ifdef WITH_CPU
    setenv("CUBEX_CPU_THREADS", "0", 1);
    CHECK_REFUSED(cubex::Device::best(), invalid_argument, "CUBEX_CPU_THREADS is \"0\"");
    setenv("CUBEX_CPU_THREADS", "1", 1);
    setenv("CUBEX_TUNE", "maybe", 1);
    CHECK_REFUSED(cubex::Device::all(), invalid_argument, "CUBEX_TUNE is \"maybe\"");
    setenv("CUBEX_TUNE", "Off", 1);
    CHECK(cubex::Device::best().id() == "cpu:0");
    setenv("CUBEX_DEVICE", " CPU:0 ", 1);
    CHECK(cubex::Device::best().id() == "cpu:0");
#else
    CHECK(cubex::Device::all().empty());
    CHECK_REFUSED(cubex::Device::best(), no_device, "cubex: there is no usable device:\n  cuda: ");
#endif
}
