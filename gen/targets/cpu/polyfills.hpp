// The polyfills that only this target has. They come before the common ones.
#pragma once
#include "polyfills/polyfills.hpp"

namespace cubex::detail::gen::cpu {

void define_polyfills(polyfills::Definitions& all);

}  // namespace cubex::detail::gen::cpu
