// The polyfills that only this target has. They come before the common ones.
#pragma once
#include "polyfills/polyfills.hpp"

namespace cubex::detail::gen::cuda {

inline constexpr u32 has_warp_reductions = first_own_need;

void define_polyfills(polyfills::Definitions& all);

}  // namespace cubex::detail::gen::cuda
