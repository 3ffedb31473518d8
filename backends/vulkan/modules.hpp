// From an image's code to the SPIR-V that a driver is given.
#pragma once
#include "vulkan/adapter.hpp"

namespace cubex::detail::vulkan {

// It asks for no execution mode that the device lacks. The image's features say whether it may do without.
std::vector<u32> module_for(const Gpu& gpu, std::span<const unsigned char> code);

}  // namespace cubex::detail::vulkan
