#include "common/backend.hpp"

namespace cubex::detail::sim {

#ifdef CUBEX_WITH_SIM
Listing list_devices();
#else
Listing list_devices() { return {{}, "cubex was built without the simulator (the Meson option `sim`)"}; }
#endif

constinit const AboutBackend about{.name = "sim",
                                   .any_device = "the CPU device or the simulator",
                                   .remedy = "build cubex with -Dsim=enabled",
                                   .list = list_devices,
                                   .is_host = true,
                                   .only_by_name = true,
                                   // It also reaches CUDA's pinned memory.
                                   .dlpack = {.own = 1, .pinned = 1, .others = 1U << 3}};

}  // namespace cubex::detail::sim
