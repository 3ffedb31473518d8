#include "common/backend.hpp"

namespace cubex::detail::cpu {

#ifdef CUBEX_WITH_CPU
Listing list_devices();
#else
Listing list_devices() { return {{}, "cubex was built without the CPU back end (the Meson option `cpu`)"}; }
#endif

constinit const AboutBackend about{.name = "cpu",
                                   .any_device = "the CPU device or the simulator",
                                   .remedy = "build cubex with -Dcpu=enabled",
                                   .list = list_devices,
                                   .is_host = true,
                                   .only_by_name = false,
                                   // It also reaches CUDA's pinned memory.
                                   .dlpack = {.own = 1, .pinned = 1, .others = 1U << 3}};

}  // namespace cubex::detail::cpu
