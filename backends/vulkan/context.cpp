#include "vulkan/context.hpp"

namespace cubex::detail::vulkan {

std::unique_ptr<Context> Gpu::open() { return std::make_unique<VulkanContext>(*this); }

}  // namespace cubex::detail::vulkan
