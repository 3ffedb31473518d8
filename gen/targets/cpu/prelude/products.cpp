#include "targets/cpu/prelude/prelude.hpp"

namespace cubex::detail::gen::cpu::prelude {

// A block of sums stays in registers while a panel of `b`, packed so that it is dense, passes by.
const char* const products = R"text(
#if defined(__AVX512F__)
constexpr u64 vector_bytes = 64, block_rows = 8;
#elif defined(__AVX__)
constexpr u64 vector_bytes = 32, block_rows = 6;
#else
constexpr u64 vector_bytes = 16, block_rows = 6;
#endif

template <u64 rows, u64 vectors, u64 lanes, u64 columns, u64 depth, u64 count, class T>
INLINE void multiply_block(T* __restrict sums, const T* __restrict a, const T* __restrict panel) {
#ifdef __clang__
#pragma clang fp contract(fast)
#endif
    typedef T Vector __attribute__((vector_size(lanes * sizeof(T)), aligned(sizeof(T))));
    Vector held[rows * vectors];
#pragma GCC unroll 32
    for (u64 i = 0; i < rows * vectors; ++i) held[i] = *(Vector*)&sums[i / vectors * columns + i % vectors * lanes];
#pragma GCC unroll 4
    for (u64 k = 0; k < count; ++k) {
#pragma GCC unroll 32
        for (u64 i = 0; i < rows * vectors; ++i)
            held[i] += a[i / vectors * depth + k] * ((const Vector*)panel)[k * vectors + i % vectors];
    }
#pragma GCC unroll 32
    for (u64 i = 0; i < rows * vectors; ++i) *(Vector*)&sums[i / vectors * columns + i % vectors * lanes] = held[i];
}

// The columns from `done` on, and the depth from `first`.
template <u64 rows, u64 columns, u64 depth, class T, u64 lanes = vector_bytes / sizeof(T), u64 done = 0, u64 first = 0>
[[gnu::noinline, gnu::optimize("O2", "fp-contract=fast")]]
void multiply(T* __restrict sums, const T* __restrict a, const T* __restrict b) {
    constexpr u64 vectors = columns - done >= 2 * lanes ? 2 : 1, width = vectors * lanes;
    constexpr u64 end = done + (columns - done) / width * width, rest = rows % block_rows;
    constexpr u64 count = depth - first < 256 ? depth - first : 256;
    alignas(64) T panel[count * width];
    for (u64 j = done; j < end; j += width) {
        for (u64 k = 0; k < count; ++k)
            __builtin_memcpy(&panel[k * width], &b[(first + k) * columns + j], width * sizeof(T));
        for (u64 i = 0; i < rows - rest; i += block_rows)
            multiply_block<block_rows, vectors, lanes, columns, depth, count>(&sums[i * columns + j],
                &a[i * depth + first], panel);
        if constexpr (rest != 0)
            multiply_block<rest, vectors, lanes, columns, depth, count>(&sums[(rows - rest) * columns + j],
                &a[(rows - rest) * depth + first], panel);
    }
    if constexpr (end < columns)
        multiply<rows, columns, depth, T, columns - end < lanes ? lanes / 2 : lanes, end, first>(sums, a, b);
    else if constexpr (first + count < depth)
        multiply<rows, columns, depth, T, vector_bytes / sizeof(T), 0, first + count>(sums, a, b);
}
)text";

}  // namespace cubex::detail::gen::cpu::prelude
