#include "targets/cpu/prelude/prelude.hpp"

namespace cubex::detail::gen::cpu::prelude {

// A vector of 32-bit numbers fills a register, and a mask is one of 0 and -1.
const char* const vectors = R"text(
#if defined(__AVX512F__) || defined(CUBEX_16_LANES)
#define LOW_LANES 0, 1, 2, 3, 4, 5, 6, 7
#define HIGH_LANES 8, 9, 10, 11, 12, 13, 14, 15
#elif defined(__AVX2__)
#define LOW_LANES 0, 1, 2, 3
#define HIGH_LANES 4, 5, 6, 7
#define AVX2
#else
#define LOW_LANES 0, 1
#define HIGH_LANES 2, 3
#endif
template <u32... i> struct Numbers { static constexpr u32 count = sizeof...(i); };
using Lanes = Numbers<LOW_LANES, HIGH_LANES>;
constexpr u32 lanes = Lanes::count, all_lanes = (1U << lanes) - 1;

template <class T, u32 count = lanes> struct Native { typedef T type __attribute__((vector_size(count * sizeof(T)))); };
template <class T> struct Wide;
template <class T, bool is_wide = sizeof(T) == 8> struct Held { using type = typename Native<T>::type; };
template <class T> struct Held<T, true> { using type = Wide<T>; };
template <> struct Held<bool> : Held<i32> {};
template <class T> using Vector = typename Held<T>::type;
using Mask = Vector<bool>;
using i32v = Vector<i32>;
using u32v = Vector<u32>;
using f32v = Vector<f32>;

INLINE u32 lane_count() { return lanes; }
INLINE Mask splat(bool x) { return -i32(x) - Mask{}; }
INLINE i32v splat(i32 x) { return x - i32v{}; }
INLINE u32v splat(u32 x) { return x - u32v{}; }
INLINE f32v splat(f32 x) { return x - f32v{}; }
INLINE u32v ramp(u32 first, u32 stride) { return first + stride * u32v{LOW_LANES, HIGH_LANES}; }
INLINE i32v ramp(i32 first, i32 stride) { return i32v(ramp(u32(first), u32(stride))); }
template <class V> INLINE V select(Mask m, V a, V b) { return m < 0 ? a : b; }
template <class To, class V> INLINE Vector<To> convert(V x) requires(sizeof(To) == 4 && sizeof(V) == 4 * lanes) {
    return __builtin_convertvector(x, Vector<To>);
}

INLINE Mask as_mask(bool) { return splat(true); }
INLINE Mask as_mask(Mask m) { return m; }
INLINE u32 bits_of(bool) { return all_lanes; }
INLINE u32 bits_of(Mask m) {
#if defined(__AVX512F__)
    return __builtin_ia32_cvtd2mask512(m);
#elif defined(AVX2)
    return __builtin_ia32_movmskps256(f32v(m));
#elif defined(__SSE2__) && !defined(CUBEX_16_LANES)
    return __builtin_ia32_movmskps(f32v(m));
#elif defined(__aarch64__)
    u32 bits;
    asm("addv %s0, %1.4s" : "=w"(bits) : "w"(m & Mask{1, 2, 4, 8}));
    return bits;
#else
    u32 bits = 0;
    for (u32 i = 0; i < lanes; ++i) bits |= (m[i] & 1) << i;
    return bits;
#endif
}
template <class M> INLINE bool any(M m) { return bits_of(m) != 0; }
template <class M> INLINE bool all(M m) { return bits_of(m) == all_lanes; }
template <class V> INLINE void put(void* array, V x) { __builtin_memcpy(array, &x, sizeof x); }
template <class T> INLINE Vector<T> take(const T* array) {
    Vector<T> x;
    __builtin_memcpy(&x, array, sizeof x);
    return x;
}
template <class V, class M> INLINE auto last(V x, M m) { return x[31 - __builtin_clz(bits_of(m))]; }
template <u32 reach, class V, u32... i>
INLINE V swapped(V x, Numbers<i...>) { return __builtin_shufflevector(x, x, (i ^ reach)...); }
template <u32 reach = lanes / 2, class V, class Join> INLINE V folded(V x, Join join) {
    if constexpr (reach == 0) return x;
    else return folded<reach / 2>(join(x, swapped<reach>(x, Lanes{})), join);
}
template <class V> INLINE auto lane_sum(V x) { return folded(x, [](V a, V b) { return a + b; })[0]; }
template <u32 each, class V, u32... i>
INLINE V leaders(V x, Numbers<i...>) { return __builtin_shufflevector(x, x, (i / each * each)...); }
template <u32 odd, class V, u32... i>
INLINE V unzipped(V a, V b, Numbers<i...>) { return __builtin_shufflevector(a, b, (2 * i + odd)...); }
template <u32 high, class V, u32... i> INLINE V zipped(V a, V b, Numbers<i...>) {
    return __builtin_shufflevector(a, b, (i % 2 * sizeof...(i) + i / 2 + high * sizeof...(i) / 2)...);
}

INLINE i32v min(i32v a, i32v b) { return a < b ? a : b; }
INLINE u32v min(u32v a, u32v b) { return a < b ? a : b; }
INLINE i32v max(i32v a, i32v b) { return a < b ? b : a; }
INLINE u32v max(u32v a, u32v b) { return a < b ? b : a; }
INLINE f32v min(f32v a, f32v b) { return b != b ? a : a < b ? a : b; }
INLINE f32v max(f32v a, f32v b) { return b != b ? a : a > b ? a : b; }
INLINE f32v abs(f32v x) { return f32v(u32v(x) & 0x7FFFFFFF); }
INLINE f32v copysign(f32v x, f32v sign) { return f32v(u32v(abs(x)) | (u32v(sign) & 0x80000000)); }
INLINE u32v count_ones(u32v x) {
    x -= x >> 1 & 0x55555555;
    x = (x & 0x33333333) + (x >> 2 & 0x33333333);
    return ((x + (x >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24;
}
// By the exponent of a float, which cannot round up once the second digit is clear.
INLINE u32v leading_zeros(u32v x) {
    return i32v(x) < 0 ? u32v{} : min(158 - (u32v(convert<f32>(i32v(x & ~(x >> 1)))) >> 23), splat(32U));
}

// These take a register of either float.
#define IS_SINGLE(x) (sizeof(x[0]) == 4)
#if defined(__AVX512F__) || defined(AVX2)
#ifdef AVX2
#define ROUND "vround"
#else
#define ROUND "vrndscale"
#endif
#define ON_FLOATS(name, x86, mode, arm, in_c) template <class V> INLINE V name(V x) { \
    if constexpr (IS_SINGLE(x)) asm(x86 "ps " mode "%1, %0" : "=v"(x) : "v"(x)); \
    else asm(x86 "pd " mode "%1, %0" : "=v"(x) : "v"(x)); \
    return x; }
#elif defined(__aarch64__)
#define ON_FLOATS(name, x86, mode, arm, in_c) template <class V> INLINE V name(V x) { \
    if constexpr (IS_SINGLE(x)) asm(arm " %0.4s, %1.4s" : "=w"(x) : "w"(x)); \
    else asm(arm " %0.2d, %1.2d" : "=w"(x) : "w"(x)); \
    return x; }
#else
#define ON_FLOATS(name, x86, mode, arm, in_c) template <class V> [[gnu::noinline]] V name(V x) { \
    for (u32 i = 0; i < sizeof x / sizeof x[0]; ++i) x[i] = __builtin_##in_c(x[i]); \
    return x; }
#endif
ON_FLOATS(sqrt, "vsqrt", "", "fsqrt", sqrt)
ON_FLOATS(round, ROUND, "$8, ", "frintn", rint)
ON_FLOATS(floor, ROUND, "$9, ", "frintm", floor)
ON_FLOATS(ceil, ROUND, "$10, ", "frintp", ceil)
ON_FLOATS(trunc, ROUND, "$11, ", "frintz", trunc)

template <class V> INLINE V fma(V a, V b, V c) {
#if defined(__aarch64__)
    if constexpr (IS_SINGLE(a)) asm("fmla %0.4s, %1.4s, %2.4s" : "+w"(c) : "w"(a), "w"(b));
    else asm("fmla %0.2d, %1.2d, %2.2d" : "+w"(c) : "w"(a), "w"(b));
    return c;
#elif defined(__clang__) && defined(__FMA__)
    return __builtin_elementwise_fma(a, b, c);
#elif defined(__AVX512F__)
    if constexpr (IS_SINGLE(a)) return __builtin_ia32_vfmaddps512_mask(a, b, c, -1, 4);
    else return __builtin_ia32_vfmaddpd512_mask(a, b, c, -1, 4);
#elif defined(AVX2)
    if constexpr (IS_SINGLE(a)) return __builtin_ia32_vfmaddps256(a, b, c);
    else return __builtin_ia32_vfmaddpd256(a, b, c);
#else
    for (u32 i = 0; i < sizeof a / sizeof a[0]; ++i)
        c[i] = IS_SINGLE(a) ? __builtin_fmaf(a[i], b[i], c[i]) : __builtin_fma(a[i], b[i], c[i]);
    return c;
#endif
}
template <class V> INLINE V fused(V a, V b, V c) { return has_fma ? fma(a, b, c) : a * b + c; }
)text";

}  // namespace cubex::detail::gen::cpu::prelude
