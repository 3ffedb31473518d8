// Small vectors, matrices and complex numbers as the host holds them. A kernel has the same layout.
#pragma once
#include <cubex/ir/elements.hpp>

namespace cubex::linear {

/// A vector of 2, 3 or 4 scalars with no padding. As with CUDA's `float2` and `float4`, one of 2 or 4 is aligned to its
/// size.
template <class T, int n> struct Vec;

#define CUBEX_VEC_MEMBERS(...)                                                 \
    /** One component, by its number. */                                       \
    constexpr T& operator[](std::size_t i) { return __VA_ARGS__; }             \
    constexpr const T& operator[](std::size_t i) const { return __VA_ARGS__; } \
    /** Whether all components are equal, on the host. */                      \
    friend constexpr bool operator==(const Vec&, const Vec&) = default

template <class T> struct alignas(Line<T, 2>) Vec<T, 2> {
    T x;  ///< The first component.
    T y;  ///< The second component.
    CUBEX_VEC_MEMBERS(i == 0 ? x : y);
};
template <class T> struct Vec<T, 3> {
    T x, y;
    T z;  ///< The third component, of a `Vec3` or a `Vec4`.
    CUBEX_VEC_MEMBERS(i == 0 ? x : i == 1 ? y : z);
};
template <class T> struct alignas(Line<T, 4>) Vec<T, 4> {
    T x, y, z;
    T w;  ///< The fourth component, of a `Vec4`.
    CUBEX_VEC_MEMBERS(i == 0 ? x : i == 1 ? y : i == 2 ? z : w);
};
#undef CUBEX_VEC_MEMBERS

/// A row-major matrix of 2 to 4 rows and columns.
template <class T, int row_count, int columns = row_count> struct Mat {
    Vec<T, columns> rows[row_count];  ///< The rows, on the host.

    /// One row.
    constexpr Vec<T, columns>& operator[](std::size_t row) { return rows[row]; }
    constexpr const Vec<T, columns>& operator[](std::size_t row) const { return rows[row]; }
    /// One entry.
    constexpr T& operator()(std::size_t row, std::size_t column) { return rows[row][column]; }
    constexpr const T& operator()(std::size_t row, std::size_t column) const { return rows[row][column]; }
    /// Whether all entries are equal, on the host.
    friend constexpr bool operator==(const Mat&, const Mat&) = default;
};

/// A complex number, laid out as `std::complex` and `cuComplex` are.
template <class T> struct alignas(Line<T, 2>) Complex {
    T re;  ///< The real part.
    T im;  ///< The imaginary part.
    /// Whether both parts are equal.
    friend constexpr bool operator==(const Complex&, const Complex&) = default;
};

/// A vector with `x` and `y`.
template <class T> using Vec2 = Vec<T, 2>;
/// A vector with `x`, `y` and `z`.
template <class T> using Vec3 = Vec<T, 3>;
/// A vector with `x`, `y`, `z` and `w`.
template <class T> using Vec4 = Vec<T, 4>;
/// A matrix of 2 rows and 2 columns.
template <class T> using Mat2 = Mat<T, 2>;
/// A matrix of 3 rows and 3 columns.
template <class T> using Mat3 = Mat<T, 3>;
/// A matrix of 4 rows and 4 columns.
template <class T> using Mat4 = Mat<T, 4>;

}  // namespace cubex::linear
