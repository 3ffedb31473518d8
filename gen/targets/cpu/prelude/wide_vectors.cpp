#include "targets/cpu/prelude/prelude.hpp"

namespace cubex::detail::gen::cpu::prelude {

// A compiler takes a vector apart to compare it, if it is wider than a register.
const char* const wide_vectors = R"text(
template <class T> struct Wide {
    using Half = typename Native<T, lanes / 2>::type;
    Half low, high;
    INLINE T operator[](u32 i) const { return i < lanes / 2 ? low[i % (lanes / 2)] : high[i % (lanes / 2)]; }
};
using i64v = Wide<i64>;
using u64v = Wide<u64>;
using f64v = Wide<f64>;

template <class Half, u32... i> INLINE Mask joined_masks(Half low, Half high, Numbers<i...>) {
    return __builtin_shufflevector(Mask(low), Mask(high), (2 * i)...);
}
template <class T>
INLINE Wide<T> splat(T x) requires(sizeof(T) == 8) {
    return {x - typename Wide<T>::Half{}, x - typename Wide<T>::Half{}};
}
template <class T> INLINE Wide<T> ramp(T first, T stride) requires(sizeof(T) == 8) {
    return {first + stride * typename Wide<T>::Half{LOW_LANES}, first + stride * typename Wide<T>::Half{HIGH_LANES}};
}
#define BY_HALVES(op) \
    template <class T> INLINE Wide<T> operator op(Wide<T> a, Wide<T> b) { return {a.low op b.low, a.high op b.high}; }
BY_HALVES(+) BY_HALVES(-) BY_HALVES(*) BY_HALVES(/) BY_HALVES(&) BY_HALVES(|) BY_HALVES(^) BY_HALVES(<<) BY_HALVES(>>)
#define COMPARE(op) \
    template <class T> INLINE Mask operator op(Wide<T> a, Wide<T> b) { return joined_masks(a.low op b.low, a.high op b.high, Lanes{}); }
COMPARE(==) COMPARE(!=) COMPARE(<) COMPARE(<=)
#define EACH_HALF(f) template <class T> INLINE Wide<T> f(Wide<T> x) { return {f(x.low), f(x.high)}; }
EACH_HALF(sqrt) EACH_HALF(round) EACH_HALF(floor) EACH_HALF(ceil) EACH_HALF(trunc)
template <class T> INLINE Wide<T> operator-(Wide<T> x) { return {-x.low, -x.high}; }
template <class T> INLINE Wide<T> operator~(Wide<T> x) { return {~x.low, ~x.high}; }
template <class T>
INLINE Wide<T> fma(Wide<T> a, Wide<T> b, Wide<T> c) { return {fma(a.low, b.low, c.low), fma(a.high, b.high, c.high)}; }
template <class To, class V> INLINE Wide<To> convert(V x) requires(sizeof(To) == 8 && sizeof(V) == 4 * lanes) {
    return {__builtin_convertvector(__builtin_shufflevector(x, x, LOW_LANES), typename Wide<To>::Half),
            __builtin_convertvector(__builtin_shufflevector(x, x, HIGH_LANES), typename Wide<To>::Half)};
}
template <class To, class T> INLINE Vector<To> convert(Wide<T> x) {
    using Half = typename Native<To, lanes / 2>::type;
    const Half low = __builtin_convertvector(x.low, Half), high = __builtin_convertvector(x.high, Half);
    if constexpr (sizeof(To) == 8) return {low, high};
    else return __builtin_shufflevector(low, high, LOW_LANES, HIGH_LANES);
}
template <class T> INLINE Wide<T> select(Mask m, Wide<T> a, Wide<T> b) {
    const i64v wide = convert<i64>(m);
    return {wide.low < 0 ? a.low : b.low, wide.high < 0 ? a.high : b.high};
}
template <class T>
INLINE Wide<T> min(Wide<T> a, Wide<T> b) {
    return {b.low != b.low ? a.low : a.low < b.low ? a.low : b.low,
        b.high != b.high ? a.high : a.high < b.high ? a.high : b.high};
}
template <class T>
INLINE Wide<T> max(Wide<T> a, Wide<T> b) {
    return {b.low != b.low ? a.low : a.low > b.low ? a.low : b.low,
        b.high != b.high ? a.high : a.high > b.high ? a.high : b.high};
}
template <class T>
INLINE Wide<T> abs(Wide<T> x) {
    return bit_cast<Wide<T>>(bit_cast<Wide<decltype(u64() | sizeof(T))>>(x) & splat(~u64(0) >> 1));
}
template <class T> INLINE Wide<T> copysign(Wide<T> x, Wide<T> sign) {
    using Bits = Wide<decltype(u64() | sizeof(T))>;
    return bit_cast<Wide<T>>(bit_cast<Bits>(abs(x)) | (bit_cast<Bits>(sign) ^ bit_cast<Bits>(abs(sign))));
}
template <class T> INLINE T lane_sum(Wide<T> x) {
    const auto half = x.low + x.high;
    T sum = half[0];
    for (u32 i = 1; i < lanes / 2; ++i) sum += half[i];
    return sum;
}

template <u32 odd, class Half, u32... i>
INLINE u32v words_of(Half low, Half high, Numbers<i...>) {
    return __builtin_shufflevector(u32v(low), u32v(high), (2 * i + odd)...);
}
INLINE u32v low_words(u64v x) { return words_of<0>(x.low, x.high, Lanes{}); }
INLINE u32v high_words(u64v x) { return words_of<1>(x.low, x.high, Lanes{}); }
INLINE u64v paired(u32v low, u32v high) {
    return {u64v::Half(zipped<0>(low, high, Lanes{})), u64v::Half(zipped<1>(low, high, Lanes{}))};
}

// An f64 has digits enough for these to be exact.
template <class V> INLINE V quotient(V a, V b) { return convert<decltype(+a[0])>(convert<f64>(a) / convert<f64>(b)); }
template <class V, class T> INLINE V quotient(V a, T b) {
    const f64v top = convert<f64>(a);
    return convert<T>((top + (T(-1) < 0 ? copysign(splat(0.5), top) : splat(0.5))) * splat(1 / f64(b)));
}
template <class V> INLINE V mul_hi(V a, V b) {
    using T = decltype(+a[0]);
#if defined(__AVX512F__) || defined(AVX2)
    const auto product = [](auto x, auto y) {
        if constexpr (T(-1) < 0) asm("vpmuldq %2, %1, %0" : "=v"(x) : "v"(x), "v"(y));
        else asm("vpmuludq %2, %1, %0" : "=v"(x) : "v"(x), "v"(y));
        return x;
    };
    using Pairs = typename Native<u64, lanes / 2>::type;
    return V(product(Pairs(a), Pairs(b)) >> 32 | (product(Pairs(a) >> 32, Pairs(b) >> 32) & ~u64(0) << 32));
#else
    return convert<T>(convert<i64>(a) * convert<i64>(b) >> splat(i64(32)));
#endif
}
)text";

}  // namespace cubex::detail::gen::cpu::prelude
