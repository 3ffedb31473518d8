// Compiles CUDA images, several at once, through a cache on disk.
#pragma once
#include "emit/launcher.hpp"
#include "options.hpp"

namespace cubex::detail::gen {

// Fills in the code of every CUDA image.
void compile_cubins(KernelSet& set, const Options& options);

}  // namespace cubex::detail::gen
