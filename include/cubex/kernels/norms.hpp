// Softmax and the norms, along the last axis. Each is a launcher `(input, output, ...)`, as `map_rows` makes.
#pragma once
#include <cubex/kernels/rows.hpp>
#include <numbers>

namespace cubex::detail::blocks {

// The error of the quick form grows with -x, where the result matters least.
inline constexpr auto quick_exp = fn([](auto x) { return fast::exp2(x * lit<std::numbers::log2e>); });

template <class T> using Weight = Optional<In<"weight", T>>;
template <class T> using Bias = Optional<In<"bias", T>>;
template <class T> using Epsilon = Scalar<"epsilon", Widened<T>>;

inline constexpr auto weighted = fn([](auto x, auto at, auto weight) {
    return x * select(weight.len() != 0_c, cast<scalar_t<decltype(x)>>(at(weight)), 1_c);
});

// The square of an element may overflow or underflow where its norm does not. So the norms' statistics are of elements
// times a `scale`, their first member. That is 1, or if need be a power of two that brings the largest element near 1,
// but is no larger than epsilon needs.
template <class A> struct Scales {
    static constexpr auto least = cast<A>(lit<(sizeof(A) == 4 ? 0x1p-100 : 0x1p-1000)>);
    static constexpr auto most = cast<A>(lit<(sizeof(A) == 4 ? 0x1p100 : 0x1p1000)>);

    static constexpr auto inverse =
        fn([](auto power) { return bit_cast<A>(2_c * bit_cast<Bits<A>>(cast<A>(1_c)) - bit_cast<Bits<A>>(power)); });

    static constexpr auto of = fn([](auto x, auto epsilon) {
        auto size = min(max(lane_max(abs(x)), max(fast::sqrt(epsilon), least)), most);
        auto power = bit_cast<A>(bit_cast<Bits<A>>(size) & bit_cast<Bits<A>>(limits<A>::infinity));
        return select((size >= 0x1p-40_c) & (size <= 0x1p40_c), 1_c, inverse(power));
    });

    // `join(a, b)`, once `rescale(statistic, scale, factor)` has brought both to one scale.
    static constexpr auto joined = fn([](auto first, auto second, auto rescale, auto join) {
        return let(var(first), var(second), [=](auto a, auto b) {
            auto meet = let(min(first[0_c], second[0_c]), [=](auto scale) {
                return block(a = rescale(first, scale, scale * inverse(first[0_c])),
                    b = rescale(second, scale, scale * inverse(second[0_c])));
            });
            return block(if_(first[0_c] != second[0_c], meet), join(a, b));
        });
    });
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// Stores `finish(x, row, extra...)`, where `row` is a tuple of the peak of the row of `x` and its sum of exp(x -
/// peak).
template <class T, int rank, class... Extra> constexpr auto with_exponentials(auto finish) {
    using detail::blocks::quick_exp;
    using A = Widened<T>;
    constexpr auto join = fn([](auto a, auto b) {
        auto peak = max(a[0_c], b[0_c]);
        return tuple(peak, a[1_c] * quick_exp(a[0_c] - peak) + b[1_c] * quick_exp(b[0_c] - peak));
    });
    constexpr auto summarise = fn([](auto x, auto valid, auto...) {
        auto masked = select(valid, x, limits<A>::neg_infinity);
        return let(max(lane_max(masked), limits<A>::min),
            [=](auto peak) { return tuple(peak, lane_sum(quick_exp(masked - peak))); });
    });
    return map_rows<T, rank, Extra...>(
        tuple(limits<A>::min, empty<A>()),
        join,
        summarise,
        fn([=](auto x, auto row, auto, auto, auto... extra) { return finish(x, row, extra...); }));
}

/// The two usual ways to finish.
inline constexpr auto softmax_of =
    fn([](auto x, auto row) { return detail::blocks::quick_exp(x - row[0_c]) * fast::recip(row[1_c]); });
inline constexpr auto log_softmax_of = fn([](auto x, auto row) { return x - row[0_c] - log(row[1_c]); });

template <class T, int rank> constexpr auto softmax() { return with_exponentials<T, rank>(softmax_of); }
template <class T, int rank> constexpr auto log_softmax() { return with_exponentials<T, rank>(log_softmax_of); }

/// Takes an optional `weight` and `bias`, and `epsilon`. The statistic is a scale, a count, a mean and the sum of
/// squared distances from it, so that a large mean costs no digits. The mean of equal elements is exact.
template <class T, int rank> constexpr auto layernorm() {
    using namespace detail::blocks;
    using A = Widened<T>;
    constexpr auto rescale =
        fn([](auto a, auto scale, auto by) { return tuple(scale, a[1_c], a[2_c] * by, a[3_c] * by * by); });
    constexpr auto merge = fn([](auto a, auto b) {
        auto count = a[1_c] + b[1_c];
        auto share = select(a[1_c] == 0_c, 1_c, b[1_c] * fast::recip(count));
        auto apart = b[2_c] - a[2_c];
        return tuple(a[0_c], count, a[2_c] + apart * share, a[3_c] + b[3_c] + (apart * share) * (apart * a[1_c]));
    });
    constexpr auto join = fn([=](auto a, auto b) { return Scales<A>::joined(a, b, rescale, merge); });
    // Distances are first taken from one of these few elements, which is near enough to their mean.
    constexpr auto summarise = fn([](auto x, auto valid, auto, auto, auto epsilon) {
        auto count = lane_sum(cast<A>(valid));
        return let(
            Scales<A>::of(x, epsilon),
            [=](auto scale) { return scale * select(valid[0_c], x[0_c], x[lit<lanes_of<decltype(x)> - 1>]); },
            [=](auto scale, auto pivot) { return fma(x, scale, select(valid, -pivot, 0_c)); },
            [=](auto scale, auto pivot, auto apart) {
                auto shift = lane_sum(apart) * fast::recip(max(count, 1_c));
                return tuple(scale, count, pivot + shift, dot(apart, apart) - shift * lane_sum(apart));
            });
    });
    constexpr auto finish = fn([](auto x, auto row, auto, auto at, auto weight, auto bias, auto epsilon) {
        auto variance = max(row[3_c] * fast::recip(row[1_c]) + epsilon * row[0_c] * row[0_c], limits<A>::min_positive);
        return weighted((x * row[0_c] - row[2_c]) * fast::rsqrt(variance), at, weight) + cast<A>(at(bias));
    });
    return map_rows<T, rank, Weight<T>, Bias<T>, Epsilon<T>>(tuple(Scales<A>::most, empty<A>(), empty<A>(), empty<A>()),
        join,
        summarise,
        finish);
}

/// Takes an optional `weight`, and `epsilon`. The statistic is a scale and a sum of squares.
template <class T, int rank> constexpr auto rmsnorm() {
    using namespace detail::blocks;
    using A = Widened<T>;
    constexpr auto rescale = fn([](auto a, auto scale, auto by) { return tuple(scale, a[1_c] * by * by); });
    constexpr auto merge = fn([](auto a, auto b) { return tuple(a[0_c], a[1_c] + b[1_c]); });
    constexpr auto join = fn([=](auto a, auto b) { return Scales<A>::joined(a, b, rescale, merge); });
    // The plain sum shows whether it is worth looking for a scale.
    constexpr auto summarise = fn([](auto x, auto, auto, auto epsilon) {
        return let(dot(x, x), [=](auto squares) {
            return if_(
                (squares <= 0x1p80_c) & (epsilon >= 0x1p-80_c),
                tuple(cast<A>(1_c), squares),
                let(Scales<A>::of(x, epsilon), [=](auto scale) { return tuple(scale, dot(x * scale, x * scale)); }));
        });
    });
    constexpr auto finish = fn([](auto x, auto row, auto columns, auto at, auto weight, auto epsilon) {
        auto mean_square = row[1_c] * fast::recip(cast<A>(columns)) + epsilon * row[0_c] * row[0_c];
        return weighted(x * row[0_c] * fast::rsqrt(mean_square), at, weight);
    });
    return map_rows<T, rank, Weight<T>, Epsilon<T>>(tuple(Scales<A>::most, empty<A>()), join, summarise, finish);
}

}  // namespace cubex::kernels
