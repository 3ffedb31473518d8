// Integer arithmetic, with one meaning at the edges.
#include "polyfills/define.hpp"

namespace cubex::detail::gen::polyfills {
namespace {

template <class T> constexpr bool has_sign = is_signed(sort_of<T>.elem);
template <class T> constexpr int width = bits_of(sort_of<T>.elem);

// Dividing by 1 gives the right answers where the divisor is 0, or where the quotient would overflow.
template <class T, class A, class B> constexpr auto safe_divisor(A a, B b) {
    if constexpr (has_sign<T>) {
        return select(b == 0_c || (a == limits<T>::min && b == -1_c), 1_c, b);
    } else {
        return max(b, 1_c);
    }
}

template <class T> void define_unsigned(Definitions& all) {
    define<Op::rem, T, T>(all, always, fn([](auto a, auto b) {
                              return native<Op::native_rem, T>(a, safe_divisor<T>(a, b));
                          }));
    define<Op::mod_floor, T, T>(all, always, fn([](auto a, auto b) { return a % b; }));
    define<Op::div_ceil, T, T>(all, always, fn([](auto a, auto b) { return a / b + cast<T>(a % b != 0_c); }));
    define<Op::abs, T>(all, always, fn([](auto a) { return a; }));
    define<Op::sign, T>(all, always, fn([](auto a) { return min(a, 1_c); }));
    define<Op::saturating_add, T, T>(all, always, fn([](auto a, auto b) { return a + min(b, ~a); }));
    define<Op::saturating_sub, T, T>(all, always, fn([](auto a, auto b) { return a - min(a, b); }));
}

template <class T> void define_signed(Definitions& all) {
    // A target's own remainder may be undefined for negative operands.
    define<Op::rem, T, T>(all, always, fn([](auto a, auto b) { return a - a / b * safe_divisor<T>(a, b); }));
    define<Op::mod_floor, T, T>(all, always, fn([](auto a, auto b) {
                                    return select(a % b != 0_c && (a ^ b) < 0_c, a % b + b, a % b);
                                }));
    define<Op::div_ceil, T, T>(all, always, fn([](auto a, auto b) {
                                   return a / b + cast<T>(a % b != 0_c && (a ^ b) >= 0_c);
                               }));
    define<Op::abs, T>(all, always, fn([](auto a) { return max(a, -a); }));
    define<Op::sign, T>(all, always, fn([](auto a) { return clamp(a, -1_c, 1_c); }));

    const auto limited = fn([](auto a, auto result, auto overflow) {
        return select(overflow < 0_c, select(a < 0_c, limits<T>::min, limits<T>::max), result);
    });
    define<Op::saturating_add, T, T>(all, always, fn([=](auto a, auto b) {
                                         return limited(a, a + b, ~(a ^ b) & (a ^ (a + b)));
                                     }));
    define<Op::saturating_sub, T, T>(all, always, fn([=](auto a, auto b) {
                                         return limited(a, a - b, (a ^ b) & (a ^ (a - b)));
                                     }));
}

template <class T> void define_for(Definitions& all) {
    define<Op::div, T, T>(all, always, fn([](auto a, auto b) {
                              return native<Op::native_div, T>(a, safe_divisor<T>(a, b));
                          }));
    define<Op::is_multiple_of, T, T>(all, always, fn([](auto a, auto b) { return select(b == 0_c, a, a % b) == 0_c; }));
    define<Op::shl, T, T>(all, always, fn([](auto a, auto b) {
                              return native<Op::native_shl, T>(a, b & lit<width<T> - 1>);
                          }));
    define<Op::shr, T, T>(all, always, fn([](auto a, auto b) {
                              return native<Op::native_shr, T>(a, b & lit<width<T> - 1>);
                          }));
    define<Op::clamp, T, T, T>(all, always, fn([](auto a, auto low, auto high) { return min(max(a, low), high); }));
    define<Op::fma, T, T, T>(all, always, fn([](auto a, auto b, auto c) { return a * b + c; }));
    if constexpr (width<T> < 32) {
        using Wider = std::conditional_t<has_sign<T>, i32, u32>;
        define<Op::mul_hi, T, T>(all, always, fn([](auto a, auto b) {
                                     return cast<T>(cast<Wider>(a) * cast<Wider>(b) >> lit<width<T>>);
                                 }));
    }
    if constexpr (has_sign<T>) {
        define_signed<T>(all);
    } else {
        define_unsigned<T>(all);
    }
}

template <class... Ts> void define_each(Definitions& all) { (define_for<Ts>(all), ...); }

}  // namespace

void define_integers(Definitions& all) {
    define_each<i8, i16, i32, i64, u8, u16, u32, u64>(all);

    // From four products of 32 bits.
    define<Op::mul_hi, u64, u64>(all, needs_wide_mul_hi, fn([](auto a, auto b) {
                                     auto low = 0xFFFF'FFFF_c;
                                     auto middle = (a >> 32_c) * (b & low) + ((a & low) * (b & low) >> 32_c);
                                     return (a >> 32_c) * (b >> 32_c) + (middle >> 32_c) +
                                            (((a & low) * (b >> 32_c) + (middle & low)) >> 32_c);
                                 }));
    define<Op::mul_hi, i64, i64>(all, needs_wide_mul_hi, fn([](auto a, auto b) {
                                     return cast<i64>(mul_hi(cast<u64>(a), cast<u64>(b))) - (a >> 63_c & b) -
                                            (b >> 63_c & a);
                                 }));
}

}  // namespace cubex::detail::gen::polyfills
