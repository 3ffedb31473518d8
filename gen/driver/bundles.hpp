// Compressing the code of a kernel set.
#pragma once
#include "launchers/kernel_set.hpp"

namespace cubex::detail::gen {

// Needs compiled images. Puts each that a driver loads into a bundle, unless the set has little code.
void bundle_images(KernelSet& set);

}  // namespace cubex::detail::gen
