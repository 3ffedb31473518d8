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

// The statistic is a peak, and the sum of exp(x - peak).
template <class T, int rank> constexpr auto with_exponentials(auto finish) {
    using A = Widened<T>;
    constexpr auto join = fn([](auto a, auto b) {
        auto peak = max(a[0_c], b[0_c]);
        return tuple(peak, a[1_c] * quick_exp(a[0_c] - peak) + b[1_c] * quick_exp(b[0_c] - peak));
    });
    constexpr auto summarise = fn([](auto x, auto valid) {
        auto masked = select(valid, x, limits<A>::neg_infinity);
        return let(max(lane_max(masked), limits<A>::min),
                   [=](auto peak) { return tuple(peak, lane_sum(quick_exp(masked - peak))); });
    });
    return map_rows<T, rank>(tuple(limits<A>::min, empty<A>()), join, summarise, finish);
}

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

template <class T, int rank> constexpr auto softmax() {
    return detail::blocks::with_exponentials<T, rank>(
        fn([](auto x, auto row, auto...) { return detail::blocks::quick_exp(x - row[0_c]) * fast::recip(row[1_c]); }));
}

template <class T, int rank> constexpr auto log_softmax() {
    return detail::blocks::with_exponentials<T, rank>(
        fn([](auto x, auto row, auto...) { return x - row[0_c] - log(row[1_c]); }));
}

/// Takes an optional `weight` and `bias`, and `epsilon`. The statistic is a count, a mean and the sum of squared
/// distances from it, so that a large mean costs no digits.
template <class T, int rank> constexpr auto layernorm() {
    using namespace detail::blocks;
    using A = Widened<T>;
    constexpr auto join = fn([](auto a, auto b) {
        auto count = a[0_c] + b[0_c];
        auto share = b[0_c] * fast::recip(max(count, 1_c));
        auto apart = b[1_c] - a[1_c];
        return tuple(count, a[1_c] + apart * share, a[2_c] + b[2_c] + (apart * share) * (apart * a[0_c]));
    });
    constexpr auto summarise = fn([](auto x, auto valid, auto...) {
        auto count = lane_sum(cast<A>(valid));
        return let(lane_sum(x) * fast::recip(max(count, 1_c)), [=](auto mean) {
            return let(x - select(valid, mean, 0_c), [=](auto apart) { return tuple(count, mean, dot(apart, apart)); });
        });
    });
    constexpr auto finish = fn([](auto x, auto row, auto, auto at, auto weight, auto bias, auto epsilon) {
        auto scale = fast::rsqrt(row[2_c] * fast::recip(row[0_c]) + epsilon);
        return weighted((x - row[1_c]) * scale, at, weight) + cast<A>(at(bias));
    });
    return map_rows<T, rank, Weight<T>, Bias<T>, Epsilon<T>>(tuple(empty<A>(), empty<A>(), empty<A>()),
                                                             join,
                                                             summarise,
                                                             finish);
}

/// Takes an optional `weight`, and `epsilon`.
template <class T, int rank> constexpr auto rmsnorm() {
    using namespace detail::blocks;
    using A = Widened<T>;
    constexpr auto summarise = fn([](auto x, auto...) { return dot(x, x); });
    constexpr auto finish = fn([](auto x, auto squares, auto columns, auto at, auto weight, auto epsilon) {
        return weighted(x * fast::rsqrt(squares * fast::recip(cast<A>(columns)) + epsilon), at, weight);
    });
    return map_rows<T, rank, Weight<T>, Epsilon<T>>(empty<A>(), plus, summarise, finish);
}

}  // namespace cubex::kernels
