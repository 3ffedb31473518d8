// The element types, shared by kernels and the host.
#pragma once
#include <cstddef>
#include <cstdint>
#include <cubex/ir/small_float.hpp>

namespace cubex {

/// A signed 8-bit integer.
using i8 = std::int8_t;
/// A signed 16-bit integer.
using i16 = std::int16_t;
/// A signed 32-bit integer.
using i32 = std::int32_t;
/// A signed 64-bit integer.
using i64 = std::int64_t;
/// An unsigned 8-bit integer.
using u8 = std::uint8_t;
/// An unsigned 16-bit integer.
using u16 = std::uint16_t;
/// An unsigned 32-bit integer.
using u32 = std::uint32_t;
/// An unsigned 64-bit integer.
using u64 = std::uint64_t;
/// A single-precision float.
using f32 = float;
/// A double-precision float.
using f64 = double;

/// A position or a length in a kernel. It has 32 bits, or 64 if the kernel is exported with `wide_indices`.
struct usize {};
/// A signed integer of the width of `usize`.
struct isize {};

/// A vector of 1, 2, 4, 8 or 16 lanes that are loaded, computed and stored together, as CUDA's `float4`. On the host it
/// serves as a member of a struct.
template <class T, int n>
struct alignas(n > 0 && (n & (n - 1)) == 0 ? (sizeof(T) * n < 16 ? sizeof(T) * n : 16) : alignof(T)) Line {
    T lanes[n];  ///< The lanes, on the host.

    /// One lane.
    constexpr T& operator[](std::size_t lane) { return lanes[lane]; }
    constexpr const T& operator[](std::size_t lane) const { return lanes[lane]; }
    /// Whether all lanes are equal, on the host.
    friend constexpr bool operator==(const Line&, const Line&) = default;
};

}  // namespace cubex
