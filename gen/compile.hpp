// Compiles the images that need a compiler, several at once, through a cache on disk.
#pragma once
#include "emit/kernel_set.hpp"
#include "options.hpp"

namespace cubex::detail::gen {

// Fills in the code of every image for CUDA or the CPU.
void compile_images(KernelSet& set, const Options& options);

}  // namespace cubex::detail::gen
