// A product and a sum with one rounding, from operations that each round (Boldo and Melquiond, 2008): the product and
// the sum are each kept as two numbers, and the small parts are joined with rounding to odd.
#include "polyfills/math/common.hpp"
#include "targets/vulkan/polyfills.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

using namespace polyfills;
using namespace polyfills::math;

// What `sum`, the rounded a + b, has lost.
constexpr auto error_of_sum = fn([](auto a, auto b, auto sum) {
    const auto from_b = sum - a;
    return (a - (sum - from_b)) + (b - from_b);
});

constexpr auto sum_to_odd = fn([](auto a, auto b) {
    using T = element_t<decltype(a)>;
    return let(
        a + b,
        [=](auto sum) { return error_of_sum(a, b, sum); },
        [](auto sum, auto error) {
            const auto toward_zero = select((error < 0_c) != (sum < 0_c), bits(sum) - 1_c, bits(sum));
            return select(error == 0_c, sum, bit_cast<T>(toward_zero | 1_c));
        });
});

// Half of the digits, rounded so that the rest need no more.
constexpr auto upper_half = fn([](auto x) {
    using T = element_t<decltype(x)>;
    constexpr int dropped = (Format<T>::digits + 1) / 2;
    return bit_cast<T>((bits(x) + lit<(1ULL << (dropped - 1))>) >> lit<dropped> << lit<dropped>);
});

constexpr auto within_range = fn([](auto a, auto b, auto c) {
    return let(upper_half(a), upper_half(b), a * b, [=](auto high_a, auto high_b, auto product) {
        const auto low_a = a - high_a;
        const auto low_b = b - high_b;
        const auto lost = high_a * high_b - product + high_a * low_b + low_a * high_b + low_a * low_b;
        return let(
            product + c,
            [=](auto sum) { return sum_to_odd(error_of_sum(product, c, sum), lost); },
            [](auto sum, auto rest) { return select(rest == 0_c, sum, sum + rest); });
    });
});

// The larger factor and the addend are scaled by a power of two, so that no part overflows or is flushed to zero. What
// underflows in scaling down is far below the last digit.
constexpr auto fused = fn([](auto a, auto b, auto c) {
    using T = element_t<decltype(a)>;
    constexpr int edge = Format<T>::single ? 60 : 900;
    constexpr int step = Format<T>::single ? 60 : 120;
    return let(select(abs(a) < abs(b), b, a),
               select(abs(a) < abs(b), a, b),
               max(abs(a * b), abs(c)),
               [=](auto large, auto small, auto size) {
                   const auto by_size = [=](auto if_huge, auto if_tiny) {
                       return select(
                           size > lit<two_to(edge)>,
                           if_huge,
                           select(size < lit<two_to(-edge)> && abs(large) < lit<two_to(edge)>, if_tiny, cast<T>(1_c)));
                   };
                   const auto up = lit<two_to(step)>;
                   const auto down = lit<two_to(-step)>;
                   // The halves of the very largest numbers would round up to infinity, and those of the least
                   // underflow.
                   const auto shared =
                       select(abs(large) > lit<two_to(edge)> && size <= lit<two_to(edge)>, 2_c, cast<T>(1_c)) *
                       select(abs(small) < lit<two_to(-edge - 30)>, lit<two_to(step)>, cast<T>(1_c));
                   return let(
                       by_size(down, up),
                       [=](auto scale) { return within_range(large * scale / shared, small * shared, c * scale); },
                       [=](auto, auto exact) {
                           // A product that only overflows does not cancel an infinity.
                           const auto plain =
                               select(is_inf(c) && abs(large) < limits<T>::infinity && !is_nan(a * b), c, a * b + c);
                           return select(is_nan(exact), plain, exact * by_size(up, down));
                       });
               });
});

}  // namespace

void define_exact_fma(Definitions& all) {
    define<Op::exact_fma, f32, f32, f32>(all, always, fused);
    define<Op::exact_fma, f64, f64, f64>(all, always, fused);
}

}  // namespace cubex::detail::gen::vulkan
