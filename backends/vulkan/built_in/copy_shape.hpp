// What the copy kernel and its caller agree on.
#pragma once
#include <cstdint>

namespace cubex::detail::vulkan::copy_shape {

inline constexpr std::uint32_t units = 256;
inline constexpr std::uint32_t lines = 2;  // that a unit has in flight
inline constexpr std::uint64_t line_bytes = 16;
inline constexpr std::uint64_t cube_bytes = line_bytes * lines * units;

}  // namespace cubex::detail::vulkan::copy_shape
