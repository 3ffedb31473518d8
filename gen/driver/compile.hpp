// Compiles the images that need a compiler, several at once, through a cache on disk.
#pragma once
#include "driver/options.hpp"
#include "launchers/kernel_set.hpp"

namespace cubex::detail::gen {

// Fills in the code of every image, or points it to another that has the same.
void compile_images(KernelSet& set, const Options& options);

}  // namespace cubex::detail::gen
