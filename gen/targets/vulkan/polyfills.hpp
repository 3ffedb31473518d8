// The polyfills that only this target has. They come before the common ones.
#pragma once
#include "polyfills/polyfills.hpp"

namespace cubex::detail::gen::vulkan {

void define_exact_fma(polyfills::Definitions& all);
void define_polyfills(polyfills::Definitions& all);

}  // namespace cubex::detail::gen::vulkan
