// A suite apart, since a process looks for its drivers only once.
#include "runtime/refusal.hpp"
#include "support/system.hpp"

TEST_CASE("a machine whose drivers offer nothing has the CPU or an error, and a wrong setting is never passed over") {
    test::unset_variable("CUBEX_DEVICE");
    test::set_variable("CUDA_VISIBLE_DEVICES", "-1");
    test::set_variable("VK_DRIVER_FILES", "/nonexistent.json");
    CHECK_REFUSED(cubex::Device::open("cuda"), no_device, "names no usable device");
    CHECK_REFUSED(cubex::Device::open("vulkan"), no_device, "Vulkan");
#ifdef WITH_CPU
    test::set_variable("CUBEX_CPU_THREADS", "0");
    CHECK_REFUSED(cubex::Device::best(), invalid_argument, "CUBEX_CPU_THREADS is \"0\"");
    test::set_variable("CUBEX_CPU_THREADS", "1");
    test::set_variable("CUBEX_TUNE", "maybe");
    CHECK_REFUSED(cubex::Device::all(), invalid_argument, "CUBEX_TUNE is \"maybe\"");
    test::set_variable("CUBEX_TUNE", "Off");
    CHECK(cubex::Device::best().id() == "cpu:0");
    test::set_variable("CUBEX_DEVICE", " CPU:0 ");
    CHECK(cubex::Device::best().id() == "cpu:0");
#else
    CHECK(cubex::Device::all().empty());
    CHECK_REFUSED(cubex::Device::best(), no_device, "cubex: there is no usable device:\n  cuda: ");
#endif
}
