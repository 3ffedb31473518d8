// The element types, shared by kernels and the host.
#pragma once
#include <cstddef>
#include <cstdint>
#include <cubex/ir/small_float.hpp>

namespace cubex {

using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using f32 = float;
using f64 = double;

/// A position or a length in a kernel. Its width is chosen when the kernel is exported.
struct usize {};
/// The signed twin of `usize`.
struct isize {};

/// `n` lanes that are loaded, computed and stored together. On the host it serves as a member of a struct.
template <class T, int n>
struct alignas(n > 0 && (n & (n - 1)) == 0 ? (sizeof(T) * n < 16 ? sizeof(T) * n : 16) : alignof(T)) Line {
    T lanes[n];

    constexpr T& operator[](std::size_t lane) { return lanes[lane]; }
    constexpr const T& operator[](std::size_t lane) const { return lanes[lane]; }
    friend constexpr bool operator==(const Line&, const Line&) = default;
};

}  // namespace cubex
