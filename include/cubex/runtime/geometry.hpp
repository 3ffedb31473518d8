// The size of a launch, for kernels that leave it to the caller.
#pragma once
#include <concepts>
#include <cubex/ir/elements.hpp>

namespace cubex {
namespace detail {

// Any integer is kept whole, so that a launch can refuse what a narrower type would have wrapped.
template <class Self> struct Axes {
    u64 x = 1;
    u64 y = 1;
    u64 z = 1;

    constexpr Axes() = default;
    constexpr explicit Axes(std::integral auto along_x) : Axes(along_x, 1) {}
    constexpr Axes(std::integral auto along_x, std::integral auto along_y) : Axes(along_x, along_y, 1) {}
    constexpr Axes(std::integral auto along_x, std::integral auto along_y, std::integral auto along_z)
        : x(static_cast<u64>(along_x)), y(static_cast<u64>(along_y)), z(static_cast<u64>(along_z)) {}

    constexpr u64 operator[](std::size_t axis) const {
        if (axis == 0) return x;
        return axis == 1 ? y : z;
    }
    friend constexpr bool operator==(const Axes&, const Axes&) = default;
};

}  // namespace detail

/// The size of a grid, in cubes (CUDA's `gridDim`): `CubeCount{x}`, `{x, y}` or `{x, y, z}`. Its members `x`, `y` and
/// `z`, also read as `[axis]`, are 1 by default.
struct CubeCount : detail::Axes<CubeCount> {
    using Axes::Axes;
};

/// The size of a cube, in units (CUDA's `blockDim`): `CubeDim{x}`, `{x, y}` or `{x, y, z}`. Its members `x`, `y` and
/// `z`, also read as `[axis]`, are 1 by default.
struct CubeDim : detail::Axes<CubeDim> {
    using Axes::Axes;
};

}  // namespace cubex
