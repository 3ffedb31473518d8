// The kernels that this back end launches by itself.
#pragma once
#include <cubex/runtime/launch.hpp>

namespace cubex_copy {
extern const cubex::detail::Launcher* const launchers[];
}  // namespace cubex_copy

namespace cubex::detail::vulkan {

enum class BuiltIn : u8 { copy, round };

inline const Variant& built_in_variant(BuiltIn which) {
    return cubex_copy::launchers[static_cast<u8>(which)]->variants[0];
}

}  // namespace cubex::detail::vulkan
