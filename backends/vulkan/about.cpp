#include "common/backend.hpp"

namespace cubex::detail::vulkan {

#ifdef CUBEX_WITH_VULKAN
Listing list_devices();
#else
Listing list_devices() { return {{}, "cubex was built without Vulkan (the Meson option `vulkan`)"}; }
#endif

constinit const AboutBackend about{.name = "vulkan",
                                   .any_device = "a Vulkan device",
                                   .remedy =
                                       "install Vulkan's loader and the newest driver for your GPU: Mesa's or "
                                       "the maker's, and on macOS MoltenVK. `vulkaninfo` should then list it",
                                   .list = list_devices,
                                   .is_host = false,
                                   .only_by_name = false,
                                   .dlpack = {}};

}  // namespace cubex::detail::vulkan
