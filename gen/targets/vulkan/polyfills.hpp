// The polyfills that only this target has. They come before the common ones.
#pragma once
#include "polyfills/polyfills.hpp"

namespace cubex::detail::gen::vulkan {

// For a function that split_wide_integers will take.
inline constexpr u32 needs_split_integers = first_own_need;

void define_exact_fma(polyfills::Definitions& all);
void define_wide_integers(polyfills::Definitions& all);
void define_polyfills(polyfills::Definitions& all);

}  // namespace cubex::detail::gen::vulkan
