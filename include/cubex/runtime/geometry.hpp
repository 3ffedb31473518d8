// The size of a launch, for kernels that leave it to the caller.
#pragma once
#include <concepts>
#include <cubex/ir/elements.hpp>

namespace cubex {
namespace detail {

// Any integer is kept whole, so that a launch can refuse what a narrower type would have wrapped.
template <class Self> struct Axes {
    u64 x = 1;  ///< The size along x.
    u64 y = 1;  ///< The size along y.
    u64 z = 1;  ///< The size along z.

    constexpr Axes() = default;
    /// Takes one, two or three integers of any type. An axis that is left out has a size of 1.
    constexpr explicit Axes(std::integral auto along_x) : Axes(along_x, 1) {}
    constexpr Axes(std::integral auto along_x, std::integral auto along_y) : Axes(along_x, along_y, 1) {}
    constexpr Axes(std::integral auto along_x, std::integral auto along_y, std::integral auto along_z)
        : x(static_cast<u64>(along_x)), y(static_cast<u64>(along_y)), z(static_cast<u64>(along_z)) {}

    /// The size along axis 0, 1 or 2.
    constexpr u64 operator[](std::size_t axis) const {
        if (axis == 0) return x;
        return axis == 1 ? y : z;
    }
    /// Whether all three sizes are equal.
    friend constexpr bool operator==(const Axes&, const Axes&) = default;
};

}  // namespace detail

/// The size of a grid, in cubes (CUDA's `gridDim`): `CubeCount{x}`, `{x, y}` or `{x, y, z}`.
struct CubeCount : detail::Axes<CubeCount> {
    using Axes::Axes;
};

/// The size of a cube, in units (CUDA's `blockDim`): `CubeDim{x}`, `{x, y}` or `{x, y, z}`.
struct CubeDim : detail::Axes<CubeDim> {
    using Axes::Axes;
};

}  // namespace cubex
