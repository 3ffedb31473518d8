// The reductions of cubex-ops. An extreme serves two operations, and chooses by a scalar.
#pragma once
#include <boost/hana/define_struct.hpp>
#include <cubex/kernels/reduce.hpp>

namespace cubex::detail::blocks {

// An integer that is greatest for the element that is wanted. A NaN always is, and the two zeros are equal.
inline constexpr auto merit_of = fn([](auto x, auto least) {
    using T = element_t<decltype(x)>;
    auto flip = select(least, limits<Bits<T>>::max, 0_c);
    if constexpr (Float<T>) {
        return select(is_nan(x), limits<Bits<T>>::max, ordered_bits(select(x == 0_c, 0_c, x)) ^ flip);
    } else {
        return ordered_bits(x) ^ flip;
    }
});

template <class Merit> struct Candidate {
    BOOST_HANA_DEFINE_STRUCT(Candidate, (u64, index), (Merit, merit));
};

// Beside the sum goes one of the elements scaled down, which serves where the first overflows.
template <class T, int rank> constexpr auto mean() {
    using A = Widened<T>;
    auto divided = fn([](auto totals, auto count) {
        return let(
            abs(totals[0_c]) <= limits<A>::max,
            [=](auto is_finite) { return select(is_finite, totals[0_c], totals[1_c]) / cast<A>(count); },
            [](auto is_finite, auto share) {
                // Rounding may have carried it past the largest number.
                auto restored = clamp(share * 0x1p64_c, limits<A>::min, limits<A>::max);
                return cast<T>(select(is_finite | is_inf(share), share, restored));
            });
    });
    return reduce<T, rank>(empty<Line<A, 2>>(), plus, fn([](auto x) { return line(x, x * 0x1p-64_c); }), divided);
}

// The greatest elements, or with `least` the least. A NaN wins.
template <class T, int rank> constexpr auto extreme() {
    // It reverses the order, and is its own inverse.
    constexpr auto flipped = fn([](auto x, auto, auto least) {
        if constexpr (Float<T>) {
            return x * select(least, cast<Widened<T>>(-1_c), 1_c);
        } else {
            return x ^ select(least, ~cast<T>(0_c), 0_c);
        }
    });
    constexpr auto after = fn([=](auto x, auto count, auto least) { return cast<T>(flipped(x, count, least)); });
    if constexpr (Float<T>) {
        return reduce<T, rank, Scalar<"least", bool>>(limits<Widened<T>>::neg_infinity, maximum, flipped, after);
    } else {
        return reduce<T, rank, Scalar<"least", bool>>(limits<T>::min, maximum, flipped, after);
    }
}

// The first place of the same, as an i64 that counts the reduced elements with the last axis fastest.
template <class T, int rank> constexpr auto arg_extreme() {
    using C = Candidate<Bits<Widened<T>>>;
    constexpr auto join = fn([](auto a, auto b) {
        auto merit = member<&C::merit>;
        auto index = member<&C::index>;
        return select((a[merit] > b[merit]) | ((a[merit] == b[merit]) & (a[index] < b[index])), a, b);
    });
    return reduce<T, rank, Scalar<"least", bool>>(
        make<C>(limits<u64>::max, 0_c),
        join,
        fn([](auto x, auto index, auto least) { return make<C>(cast<u64>(index), merit_of(x, least)); }),
        fn([](auto best) { return cast<i64>(best[member<&C::index>]); }));
}

}  // namespace cubex::detail::blocks
