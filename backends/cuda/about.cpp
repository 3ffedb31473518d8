#include "common/backend.hpp"

namespace cubex::detail::cuda {

#ifdef CUBEX_WITH_CUDA
Listing list_devices();
#else
Listing list_devices() { return {{}, "cubex was built without CUDA (the Meson option `cuda`)"}; }
#endif

constinit const AboutBackend about{.name = "cuda",
                                   .any_device = "a CUDA device",
                                   .remedy =
                                       "if this machine has an NVIDIA GPU, install or update its driver. In a "
                                       "container, pass the GPU in, as `docker run --gpus all` does",
                                   .list = list_devices,
                                   .is_host = false,
                                   .only_by_name = false,
                                   // It also reaches managed memory.
                                   .dlpack = {.own = 2, .pinned = 3, .others = 1U << 13}};

}  // namespace cubex::detail::cuda
