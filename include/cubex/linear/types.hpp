// Small vectors, matrices and complex numbers as the host holds them. A kernel has the same layout.
#pragma once
#include <cubex/ir/elements.hpp>

namespace cubex::linear {

/// 2, 3 or 4 scalars with no padding. As with CUDA's float2 and float4, an even number is aligned to its size.
template <class T, int n> struct Vec;

#define CUBEX_VEC_MEMBERS(...)                                                 \
    constexpr T& operator[](std::size_t i) { return __VA_ARGS__; }             \
    constexpr const T& operator[](std::size_t i) const { return __VA_ARGS__; } \
    friend constexpr bool operator==(const Vec&, const Vec&) = default

template <class T> struct alignas(Line<T, 2>) Vec<T, 2> {
    T x, y;
    CUBEX_VEC_MEMBERS(i == 0 ? x : y);
};
template <class T> struct Vec<T, 3> {
    T x, y, z;
    CUBEX_VEC_MEMBERS(i == 0 ? x : i == 1 ? y : z);
};
template <class T> struct alignas(Line<T, 4>) Vec<T, 4> {
    T x, y, z, w;
    CUBEX_VEC_MEMBERS(i == 0 ? x : i == 1 ? y : i == 2 ? z : w);
};
#undef CUBEX_VEC_MEMBERS

/// A row-major matrix of 2 to 4 rows and columns.
template <class T, int row_count, int columns = row_count> struct Mat {
    Vec<T, columns> rows[row_count];

    constexpr Vec<T, columns>& operator[](std::size_t row) { return rows[row]; }
    constexpr const Vec<T, columns>& operator[](std::size_t row) const { return rows[row]; }
    constexpr T& operator()(std::size_t row, std::size_t column) { return rows[row][column]; }
    constexpr const T& operator()(std::size_t row, std::size_t column) const { return rows[row][column]; }
    friend constexpr bool operator==(const Mat&, const Mat&) = default;
};

/// Laid out as std::complex and cuComplex are.
template <class T> struct alignas(Line<T, 2>) Complex {
    T re, im;
    friend constexpr bool operator==(const Complex&, const Complex&) = default;
};

template <class T> using Vec2 = Vec<T, 2>;
template <class T> using Vec3 = Vec<T, 3>;
template <class T> using Vec4 = Vec<T, 4>;
template <class T> using Mat2 = Mat<T, 2>;
template <class T> using Mat3 = Mat<T, 3>;
template <class T> using Mat4 = Mat<T, 4>;

}  // namespace cubex::linear
