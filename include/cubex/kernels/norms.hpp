// Softmax and the norms, along the last axis. Each is a launcher `(input, output, ...)`, as `map_rows` makes.
#pragma once
#include <cubex/kernels/rows.hpp>
#include <numbers>

namespace cubex::detail::blocks {

// The error of the hardware's exponential grows with -x, where the result matters least.
inline constexpr auto quick_exp = fn<"quick_exp">([](auto x) { return fast::exp2(x * lit<std::numbers::log2e>); });

// Online softmax (Milakov and Gimelshein, 2018). The statistic is the row's maximum, and its sum of exp(x - maximum).
template <class A> struct OnlineSoftmax {
    static constexpr auto peak = 0_c;
    static constexpr auto sum = 1_c;

    // A peak is never below the least finite number, since -inf less -inf would be NaN.
    static constexpr auto identity = tuple(limits<A>::min, empty<A>());

    static constexpr auto join = fn<"join_softmax">([](auto a, auto b) {
        auto top = max(a[peak], b[peak]);
        return tuple(top, a[sum] * quick_exp(a[peak] - top) + b[sum] * quick_exp(b[peak] - top));
    });

    static constexpr auto summarise = fn<"summarise_softmax">([](auto x, auto valid, auto...) {
        Let<"top", A> top;
        auto masked = select(valid, x, limits<A>::neg_infinity);
        return block(top = max(lane_max(masked), limits<A>::min), tuple(top, lane_sum(quick_exp(masked - top))));
    });

    static constexpr auto finish = fn<"softmax">([](auto x, auto row, auto...) {
        return quick_exp(x - row[peak]) * fast::recip(row[sum]);
    });
    static constexpr auto finish_log = fn<"log_softmax">([](auto x, auto row, auto...) {
        return x - row[peak] - log(row[sum]);
    });
    // A branch around a wide line would cost the kernels that hold several their last registers.
    static constexpr auto finish_either = fn<"either">([](auto x, auto row, auto, auto, auto logarithm) {
        if constexpr (lanes_of<decltype(x)> <= 8) {
            return if_(logarithm, finish_log(x, row), finish(x, row));
        } else {
            Let<"shift", A> shift;
            auto exponent = (x - row[peak]) * select(logarithm, cast<A>(1_c), lit<std::numbers::log2e>) - shift;
            return block(
                shift = if_(logarithm, log(row[sum]), cast<A>(0_c)),
                select(logarithm, exponent, fast::exp2(exponent) * fast::recip(row[sum])));
        }
    });
};

template <class T> using Weight = Optional<In<"weight", T>>;
template <class T> using Bias = Optional<In<"bias", T>>;
template <class T> using Epsilon = Scalar<"epsilon", Widened<T>>;

inline constexpr auto weighted = fn<"weighted">([](auto x, auto at, auto weight) {
    return x * select(weight.len() != 0_c, cast<scalar_t<decltype(x)>>(at(weight)), 1_c);
});

// The square of an element may overflow or underflow where its norm does not. So the norms' statistics are of elements
// times a `scale`, their first member. That is 1, or if need be a power of two that brings the largest element near 1,
// but is no larger than epsilon needs.
template <class A> struct Scales {
    static constexpr auto least = cast<A>(lit<(sizeof(A) == 4 ? 0x1p-100 : 0x1p-1000)>);
    static constexpr auto most = cast<A>(lit<(sizeof(A) == 4 ? 0x1p100 : 0x1p1000)>);

    // The exact reciprocal of a power of two, by negating its exponent.
    static constexpr auto inverse = fn<"inverse">([](auto power) {
        return bit_cast<A>(2_c * bit_cast<Bits<A>>(cast<A>(1_c)) - bit_cast<Bits<A>>(power));
    });

    static constexpr auto of = fn<"scale_of">([](auto x, auto epsilon) {
        Let<"size", A> size;
        auto power = bit_cast<A>(bit_cast<Bits<A>>(size) & bit_cast<Bits<A>>(limits<A>::infinity));
        return block(
            size = min(max(lane_max(abs(x)), max(fast::sqrt(epsilon), least)), most),
            select((size >= 0x1p-40_c) & (size <= 0x1p40_c), 1_c, inverse(power)));
    });

    // `join(a, b)`, once `rescale(statistic, scale, factor)` has brought both to one scale.
    static constexpr auto joined = fn<"join_scaled">([](auto first, auto second, auto rescale, auto join) {
        Let<"scale", A> scale;
        Var<"a", decltype(first)> a;
        Var<"b", decltype(second)> b;
        auto to_one_scale = block(
            scale = min(first[0_c], second[0_c]),
            a = rescale(first, scale, scale * inverse(first[0_c])),
            b = rescale(second, scale, scale * inverse(second[0_c])));
        return block(var(a = first, b = second), if_(first[0_c] != second[0_c], to_one_scale), join(a, b));
    });
};

// The statistic is Welford's: a count, a mean and the sum of squared deviations from it, after the scale.
template <class A> struct LayerNorm {
    static constexpr auto scale = 0_c;
    static constexpr auto count = 1_c;
    static constexpr auto mean = 2_c;
    static constexpr auto squares = 3_c;

    static constexpr auto identity = tuple(Scales<A>::most, empty<A>(), empty<A>(), empty<A>());

    static constexpr auto rescale = fn<"rescale">([](auto a, auto to, auto by) {
        return tuple(to, a[count], a[mean] * by, a[squares] * by * by);
    });
    // The parallel update of Chan, Golub and LeVeque (1979).
    static constexpr auto merge = fn<"merge">([](auto a, auto b) {
        Let<"both", A> both;
        Let<"apart", A> apart;
        Let<"shift", A> shift;
        return block(
            both = a[count] + b[count],
            apart = b[mean] - a[mean],
            shift = apart * select(a[count] == 0_c, 1_c, b[count] * fast::recip(both)),
            tuple(a[scale], both, a[mean] + shift, a[squares] + b[squares] + shift * (apart * a[count])));
    });
    static constexpr auto join = fn<"join_layernorm">([](auto a, auto b) {
        return Scales<A>::joined(a, b, rescale, merge);
    });

    // Deviations are first taken from a pivot, one of these few elements, which is near enough to their mean.
    static constexpr auto summarise = fn<"summarise_layernorm">(
        [](auto x, auto valid, auto /*weight*/, auto /*bias*/, auto epsilon) {
            Let<"factor", A> factor;
            Let<"pivot", A> pivot;
            Let<"apart", decltype(x)> apart;
            auto elements = cast<A>(lane_sum(cast<u32>(valid)));
            auto shift = lane_sum(apart) * fast::recip(max(elements, 1_c));
            return block(
                factor = Scales<A>::of(x, epsilon),
                pivot = factor * select(valid[0_c], x[0_c], x[lit<lanes_of<decltype(x)> - 1>]),
                apart = fma(x, factor, select(valid, -pivot, 0_c)),
                tuple(factor, elements, pivot + shift, dot(apart, apart) - shift * lane_sum(apart)));
        });

    static constexpr auto finish = fn<"layernorm">(
        [](auto x, auto row, auto /*columns*/, auto at, auto weight, auto bias, auto epsilon) {
            auto variance = row[squares] * fast::recip(row[count]) + epsilon * row[scale] * row[scale];
            auto normalised = (x * row[scale] - row[mean]) * fast::rsqrt(max(variance, limits<A>::min_positive));
            return weighted(normalised, at, weight) + cast<A>(at(bias));
        });
};

// The statistic is a sum of squares, after the scale.
template <class A> struct RmsNorm {
    static constexpr auto scale = 0_c;
    static constexpr auto squares = 1_c;

    static constexpr auto identity = tuple(Scales<A>::most, empty<A>());

    static constexpr auto rescale = fn<"rescale">([](auto a, auto to, auto by) {
        return tuple(to, a[squares] * by * by);
    });
    static constexpr auto merge = fn<"merge">([](auto a, auto b) { return tuple(a[scale], a[squares] + b[squares]); });
    static constexpr auto join = fn<"join_rmsnorm">([](auto a, auto b) {
        return Scales<A>::joined(a, b, rescale, merge);
    });

    // The unscaled sum shows whether it is worth looking for a scale.
    static constexpr auto summarise = fn<"sum_squares">([](auto x, auto /*valid*/, auto /*weight*/, auto epsilon) {
        Let<"unscaled", A> unscaled;
        Let<"factor", A> factor;
        return block(
            unscaled = dot(x, x),
            if_((unscaled <= 0x1p80_c) & (epsilon >= 0x1p-80_c),
                tuple(cast<A>(1_c), unscaled),
                block(factor = Scales<A>::of(x, epsilon), tuple(factor, dot(x * factor, x * factor)))));
    });

    static constexpr auto finish = fn<"rmsnorm">(
        [](auto x, auto row, auto columns, auto at, auto weight, auto epsilon) {
            auto mean_square = row[squares] * fast::recip(cast<A>(columns)) + epsilon * row[scale] * row[scale];
            return weighted(x * row[scale] * fast::rsqrt(mean_square), at, weight);
        });
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// The softmax along the last axis. Its launcher takes `(input, output)`, and may work in place.
template <class T, int rank> constexpr auto softmax() {
    using Fns = detail::blocks::OnlineSoftmax<Widened<T>>;
    return map_rows<T, rank>(Fns::identity, Fns::join, Fns::summarise, Fns::finish);
}

/// The logarithm of the softmax along the last axis. Its launcher takes `(input, output)`, and may work in place.
template <class T, int rank> constexpr auto log_softmax() {
    using Fns = detail::blocks::OnlineSoftmax<Widened<T>>;
    return map_rows<T, rank>(Fns::identity, Fns::join, Fns::summarise, Fns::finish_log);
}

/// The softmax along the last axis, or its logarithm, from one set of kernels. Its launcher takes
/// `(input, output, logarithm)`, and may work in place.
template <class T, int rank> constexpr auto softmax_or_log() {
    using Fns = detail::blocks::OnlineSoftmax<Widened<T>>;
    return map_rows<T, rank, Scalar<"logarithm", bool>>(Fns::identity, Fns::join, Fns::summarise, Fns::finish_either);
}

/// Layer normalisation along the last axis. Its launcher takes `(input, output, weight, bias, epsilon)`, and the two
/// vectors are optional. A large mean costs the variance no digits, and the mean of equal elements is exact.
template <class T, int rank> constexpr auto layernorm() {
    using namespace detail::blocks;
    using Fns = LayerNorm<Widened<T>>;
    return map_rows<T, rank, Weight<T>, Bias<T>, Epsilon<T>>(Fns::identity, Fns::join, Fns::summarise, Fns::finish);
}

/// RMS normalisation along the last axis. Its launcher takes `(input, output, weight, epsilon)`, and the weight is
/// optional.
template <class T, int rank> constexpr auto rmsnorm() {
    using namespace detail::blocks;
    using Fns = RmsNorm<Widened<T>>;
    return map_rows<T, rank, Weight<T>, Epsilon<T>>(Fns::identity, Fns::join, Fns::summarise, Fns::finish);
}

/// A residual add fused with RMS normalisation: stores `input + residual`, and the `rmsnorm` of that rounded sum. Its
/// launcher takes `(input, residual, sum, output, weight, epsilon)`. Either input may be either output.
template <class T, int rank> constexpr auto add_rmsnorm() {
    using namespace detail::blocks;
    using Fns = RmsNorm<Widened<T>>;
    constexpr auto sum = fn<"sum">([](auto x, auto residual) { return cast<Widened<T>>(cast<T>(x + residual)); });
    constexpr auto summarise = fn([=](auto x, auto residual, auto... extra) {
        return Fns::summarise(sum(x, residual), lit<true>, extra...);
    });
    constexpr auto finish = fn([=](auto x, auto residual, auto... rest) {
        return tuple(sum(x, residual), Fns::finish(sum(x, residual), rest...));
    });
    return map_rows(types<InTensor<"input", T, rank, in_place>, InTensor<"residual", T, rank, in_place>>,
        types<OutTensor<"sum", T, rank>, OutTensor<"output", T, rank>>, types<Weight<T>, Epsilon<T>>, Fns::identity,
        Fns::join, summarise, finish);
}

}  // namespace cubex::kernels
