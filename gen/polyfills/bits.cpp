// Counting, reversing and moving bits, from what every target has for u32.
#include "polyfills/define.hpp"

namespace cubex::detail::gen::polyfills {
namespace {

template <class T> void define_bits_of(Definitions& all) {
    constexpr int width = bits_of(sort_of<T>.elem);
    using Unsigned = std::make_unsigned_t<T>;
    const auto low = [](auto x) { return cast<u32>(cast<Unsigned>(x)); };

    define<Op::find_first_set, T>(all, always, fn([](auto x) {
                                      return select(x == 0_c, 0_c, trailing_zeros(x) + 1_c);
                                  }));
    if constexpr (width == 64) {
        const auto high = [](auto x) { return cast<u32>(x >> 32_c); };
        define<Op::count_ones, T>(all, always, fn([=](auto x) { return count_ones(low(x)) + count_ones(high(x)); }));
        define<Op::reverse_bits, T>(all, always, fn([=](auto x) {
                                        return cast<T>(reverse_bits(low(x))) << 32_c | cast<T>(reverse_bits(high(x)));
                                    }));
        define<Op::leading_zeros, T>(all, always, fn([=](auto x) {
                                         return leading_zeros(high(x)) +
                                                select(high(x) == 0_c, leading_zeros(low(x)), 0_c);
                                     }));
        define<Op::trailing_zeros, T>(all, always, fn([=](auto x) {
                                          return trailing_zeros(low(x)) +
                                                 select(low(x) == 0_c, trailing_zeros(high(x)), 0_c);
                                      }));
    } else if constexpr (!std::is_same_v<T, u32>) {
        define<Op::count_ones, T>(all, always, fn([=](auto x) { return count_ones(low(x)); }));
        define<Op::reverse_bits, T>(all, always, fn([=](auto x) {
                                        return cast<T>(reverse_bits(low(x)) >> lit<32 - width>);
                                    }));
        define<Op::leading_zeros, T>(all, always, fn([=](auto x) { return leading_zeros(low(x)) - lit<32 - width>; }));
        define<Op::trailing_zeros, T>(all, always, fn([=](auto x) { return min(trailing_zeros(low(x)), lit<width>); }));
    }
}

template <class... Ts> void define_bits_of_each(Definitions& all) { (define_bits_of<Ts>(all), ...); }

template <class T>
constexpr auto byte_at = fn([](auto word, auto i) {
    using Wider = std::conditional_t<std::is_signed_v<T>, i32, u32>;
    return cast<u32>(cast<Wider>(word << (24_c - 8_c * i)) >> 24_c);
});

template <Op op, class A, class B> void define_dot(Definitions& all) {
    define<op, u32, u32, u32>(all, needs_byte_dot, fn([](auto a, auto b, auto sum) {
                                  const auto term = [=](auto i) { return byte_at<A>(a, i) * byte_at<B>(b, i); };
                                  return sum + term(0_c) + term(1_c) + term(2_c) + term(3_c);
                              }));
}

constexpr auto chosen_byte = fn(
    [](auto a, auto b, auto nibble) { return select((nibble & 4_c) == 0_c, a, b) >> (nibble & 3_c) * 8_c & 0xFF_c; });

}  // namespace

void define_bits(Definitions& all) {
    define_dot<Op::dot_i8, i8, i8>(all);
    define_dot<Op::dot_u8, u8, u8>(all);
    define_dot<Op::dot_i8_u8, i8, u8>(all);
    define<Op::permute_bytes, u32, u32, u32>(all, needs_byte_permute, fn([](auto a, auto b, auto selector) {
                                                 const auto byte = [=](auto i) {
                                                     return chosen_byte(a, b, selector >> 4_c * i) << 8_c * i;
                                                 };
                                                 return byte(0_c) | byte(1_c) | byte(2_c) | byte(3_c);
                                             }));
    define_bits_of_each<i8, i16, i32, i64, u8, u16, u32, u64>(all);
    define<Op::trailing_zeros, u32>(all, always, fn([](auto x) { return leading_zeros(reverse_bits(x)); }));
    const auto swapped = fn([](auto x, auto count, auto mask) { return (x >> count & mask) | (x & mask) << count; });
    define<Op::reverse_bits, u32>(all, needs_reverse_bits, fn([=](auto x) {
                                      auto nibbles = swapped(swapped(swapped(x, 16_c, 0xFFFF_c), 8_c, 0xFF'00FF_c),
                                                             4_c,
                                                             0x0F0F'0F0F_c);
                                      return swapped(swapped(nibbles, 2_c, 0x3333'3333_c), 1_c, 0x5555'5555_c);
                                  }));
}

}  // namespace cubex::detail::gen::polyfills
