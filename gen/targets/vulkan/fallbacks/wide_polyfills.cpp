// What is hard to do on the two halves of a 64-bit integer, from what is easy.
#include "polyfills/shuffles.hpp"
#include "targets/vulkan/polyfills.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

using namespace polyfills;

constexpr auto low_word = [](auto x) { return cast<u32>(std::move(x)); };
constexpr auto high_word = [](auto x) { return cast<u32>(std::move(x) >> 32_c); };
constexpr auto of_words = [](auto upper, auto lower) {
    return cast<u64>(std::move(upper)) << 32_c | cast<u64>(std::move(lower));
};
constexpr auto size_of = [](auto x) { return cast<u64>(abs(x)); };

// Long division, a bit a turn. The dividend's bits leave `digits` as the quotient's enter.
constexpr auto quotient = fn([](auto a, auto b) {
    Let<"turn", u32> turn;
    Let<"next", u64> next;
    Let<"fits", bool> fits;
    Var<"digits", u64> digits;
    Var<"rest", u64> rest;
    return block(var(digits = a, rest = 0_c),
                 if_(high_word(a | b) == 0_c,
                     digits = cast<u64>(native<Op::native_div, u32>(low_word(a), low_word(b))),
                     for_(turn,
                          range(64_c),
                          next = rest << 1_c | digits >> 63_c,
                          fits = rest >> 63_c != 0_c || next >= b,
                          rest = select(fits, next - b, next),
                          digits = digits << 1_c | cast<u64>(fits))),
                 digits);
});

// The last of the 32 bits that are kept stands for all that are dropped, so it is rounded only once.
constexpr auto to_f32 = fn([](auto x) {
    auto dropped = 32_c - leading_zeros(high_word(x));
    auto kept = x >> cast<u64>(dropped);
    return cast<f32>(low_word(kept) | cast<u32>(kept << cast<u64>(dropped) != x)) *
           bit_cast<f32>((dropped + 127_c) << 23_c);
});

constexpr auto from_f32 = fn([](auto x) {
    auto upper = native<Op::native_cast, u32>(x * 0x1p-32_c);
    return of_words(upper, native<Op::native_cast, u32>(x - cast<f32>(upper) * 0x1p32_c));
});

// A plane's sum of 16 bits fits in 32.
template <Op op> void define_sum(Definitions& all) {
    define<op, u64>(all, needs_split_integers, fn([](auto x) {
                        const auto sum = [](auto part) { return cast<u64>(native<op, u32>(part)); };
                        return sum(low_word(x) & 0xFFFF_c) + (sum(low_word(x) >> 16_c) << 16_c) +
                               (sum(high_word(x)) << 32_c);
                    }));
}

template <Op op, class T> void define_extreme(Definitions& all) {
    using Upper = std::conditional_t<std::is_signed_v<T>, i32, u32>;
    define<op, T>(all, needs_split_integers, fn([](auto x) {
                      return let(cast<u32>(native<op, Upper>(cast<Upper>(high_word(x)))), [=](auto upper) {
                          constexpr u32 loses = op == Op::plane_min ? ~0U : 0;
                          return cast<T>(
                              of_words(upper, native<op, u32>(select(high_word(x) == upper, low_word(x), lit<loses>))));
                      });
                  }));
}

// `end` gives the lane before which a unit stops.
template <Op op, class End> void define_product(Definitions& all, End end) {
    define<op, u64>(all, needs_split_integers, fn([=](auto x) {
                        Let<"active", Line<u32, 4>> active;
                        Let<"from", u32> from;
                        Let<"factor", u64> factor;
                        Var<"product", u64> product;
                        const auto fetch = [=](auto part) {
                            return native<Op::native_shuffle, u32, planes::mode<Op::plane_shuffle>>(part, from);
                        };
                        return block(
                            active = plane_ballot(lit<true>),
                            var(product = 1_c),
                            for_(from,
                                 range(cast<u32>(plane_dim)),
                                 factor = of_words(fetch(high_word(x)), fetch(low_word(x))),
                                 product *=
                                 select((active[from / 32_c] >> from & 1_c) != 0_c && from < end, factor, 1_c)),
                            product);
                    }));
}

}  // namespace

void define_wide_integers(Definitions& all) {
    define<Op::native_div, u64, u64>(all, needs_split_integers, quotient);
    define<Op::native_rem, u64, u64>(all, needs_split_integers, fn([](auto a, auto b) {
                                         return a - quotient(a, b) * b;
                                     }));
    define<Op::native_div, i64, i64>(all, needs_split_integers, fn([](auto a, auto b) {
                                         return let(cast<i64>(quotient(size_of(a), size_of(b))),
                                                    [=](auto size) { return select((a ^ b) < 0_c, -size, size); });
                                     }));
    define<Op::cast, u64>(all, needs_split_integers, to_f32);
    define<Op::cast, i64>(all, needs_split_integers, fn([](auto x) {
                              return let(to_f32(size_of(x)), [=](auto size) { return select(x < 0_c, -size, size); });
                          }));
    define<Op::native_cast, f32>(all, needs_split_integers, from_f32);
    define<Op::native_cast, f32>(all, needs_split_integers, fn([](auto x) {
                                     return let(cast<i64>(from_f32(abs(x))),
                                                [=](auto size) { return select(x < 0_c, -size, size); });
                                 }));

    define_sum<Op::plane_sum>(all);
    define_sum<Op::plane_inclusive_sum>(all);
    define_sum<Op::plane_exclusive_sum>(all);
    define_extreme<Op::plane_min, u64>(all);
    define_extreme<Op::plane_max, u64>(all);
    define_extreme<Op::plane_min, i64>(all);
    define_extreme<Op::plane_max, i64>(all);
    define_product<Op::plane_prod>(all, cast<u32>(plane_dim));
    define_product<Op::plane_inclusive_prod>(all, planes::lane + 1_c);
    define_product<Op::plane_exclusive_prod>(all, planes::lane);
}

}  // namespace cubex::detail::gen::vulkan
