// Finding out how a device rounds, where a module cannot ask it to round to nearest.
#pragma once
#include "vulkan/pipelines.hpp"

namespace cubex::detail::vulkan {

// Runs a kernel on the queue, and waits for it.
bool rounds_to_nearest(const Gpu& gpu, const Pipelines& pipelines, Heap& mapped, Queue& queue);

}  // namespace cubex::detail::vulkan
