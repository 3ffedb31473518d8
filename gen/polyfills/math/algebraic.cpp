// hypot, rhypot and the remainder.
#include "polyfills/math/common.hpp"

namespace cubex::detail::gen::polyfills::math {
namespace {

// `finish(sum, scale, 1 / scale)`, where `sum` is x² + y² after both are scaled so that it stays normal. An infinity
// beats a NaN, and gives `at_infinity`.
constexpr auto with_sum_of_squares = fn([](auto x, auto y, auto at_infinity, auto finish) {
    using T = element_t<decltype(x)>;
    constexpr int edge = Format<T>::single ? 50 : 400;
    const auto large = max(abs(x), abs(y));
    const auto by_size = [=](auto if_huge, auto if_tiny) {
        return select(large > lit<two_to(edge)>, if_huge, select(large < lit<two_to(-edge)>, if_tiny, cast<T>(1_c)));
    };
    const auto up = lit<two_to(2 * edge)>;
    const auto down = lit<two_to(-2 * edge)>;
    return let(by_size(down, up), [=](auto scale) {
        const auto sum = fma(x * scale, x * scale, y * scale * (y * scale));
        return select(large == limits<T>::infinity, at_infinity, finish(sum, scale, by_size(up, down)));
    });
});

constexpr auto length = fn([](auto x, auto y) {
    const auto finish = fn([](auto sum, auto, auto unscale) { return root(sum) * unscale; });
    return with_sum_of_squares(x, y, limits<element_t<decltype(x)>>::infinity, finish);
});

constexpr auto inverse_length = fn([](auto x, auto y) {
    using T = element_t<decltype(x)>;
    const auto finish =
        fn([](auto sum, auto scale, auto) { return select(sum == 0_c, limits<T>::infinity, rsqrt(sum) * scale); });
    return with_sum_of_squares(x, y, cast<T>(0_c), finish);
});

// Long division of the significands, with as many bits a step as their word has spare. It takes the bits of two finite
// numbers, with x >= y > 0.
template <class T>
constexpr auto exact_remainder = fn([](auto x, auto y) {
    using F = Format<T>;
    using Bits = typename F::Bits;
    // A subnormal has the exponent of the least normal number, and no leading 1.
    const auto exponent = [](auto word) { return max(word >> lit<F::mantissa>, 1_c); };
    const auto significand = [=](auto word) { return word - ((exponent(word) - 1_c) << lit<F::mantissa>); };
    return let(var(significand(x)), var(cast<u32>(exponent(x) - exponent(y))), [=](auto rest, auto gap) {
        return block(loop(let(min(gap, lit<F::width - F::digits>),
                              [=](auto step) {
                                  return block(rest = native<Op::native_rem, Bits>(rest << step, significand(y)),
                                               gap -= step,
                                               if_(gap == 0_c, break_));
                              })),
                     cast<T>(rest) * limits<T>::epsilon * bit_cast<T>(exponent(y) << lit<F::mantissa>));
    });
});

constexpr auto remainder_of = fn([](auto x, auto y) {
    using T = element_t<decltype(x)>;
    using F = Format<T>;
    const auto a = bits(x) & lit<F::sign - 1>;
    const auto b = bits(y) & lit<F::sign - 1>;
    const auto undefined = (a >= lit<F::infinity>) | (b > lit<F::infinity>) | (b == 0_c);
    return if_(undefined | (a < b), select(undefined, limits<T>::nan, x), let(exact_remainder<T>(a, b), [=](auto size) {
                   return flipped(size, bits(x));
               }));
});

}  // namespace

void define_algebraic(Definitions& all) {
    define_binary<Op::hypot>(all, length);
    define_binary<Op::rhypot>(all, inverse_length);
    define_binary<Op::rem>(all, remainder_of);
}

}  // namespace cubex::detail::gen::polyfills::math
