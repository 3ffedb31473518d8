// Sampling a tensor between its elements, as a texture unit does: nearest, linear, bilinear and trilinear.
#pragma once
#include <cubex/kernels/addressing.hpp>

namespace cubex::kernels {

/// What sampling reads past the ends of an axis, as a texture's address mode. Each is a u32, so a `Scalar` may choose
/// among them.
namespace edge {
/// Past the ends of an axis, sampling reads the nearest element.
inline constexpr auto clamp = cast<u32>(0_c);
/// Past the ends of an axis, sampling reads the tensor again.
inline constexpr auto wrap = cast<u32>(1_c);
/// Past the ends of an axis, sampling reads the tensor's mirror image, so each end's element comes twice.
inline constexpr auto mirror = cast<u32>(2_c);
/// Past the ends of an axis, sampling reads zeros.
inline constexpr auto zero = cast<u32>(3_c);
}  // namespace edge

}  // namespace cubex::kernels

namespace cubex::detail::blocks::sampling {

// The indices of the element at a whole float, and of the next. Past the edge `zero` they are out of bounds.
inline constexpr auto neighbours = fn<"neighbours">([](auto whole, auto extent, auto mode) {
    using Pair = Line<u32, 2>;
    Let<"first", i32> first;
    Let<"phase", u32> phase;
    Let<"both", Pair> both;
    auto count = cast<u32>(extent);
    auto period = select(mode == edge::mirror, 2_c * count, count);
    auto plain = line(first, first + 1_c);
    auto below_zero = period - 1_c - bit_cast<u32>(~first) % period;
    auto repeated = block(
        phase = if_(bit_cast<u32>(first) < period, bit_cast<u32>(first),
            if_(first < 0_c, below_zero, bit_cast<u32>(first) % period)),
        both = line(phase, select(phase + 1_c == period, 0_c, phase + 1_c)),
        select(both < count, both, period - 1_c - both));
    return block(
        first = min(cast<i32>(whole), 0x7FFF'FFFE_c),
        if_(mode == edge::clamp,
            min(bit_cast<Pair>(max(plain, 0_c)), count - 1_c),
            if_(mode == edge::zero, bit_cast<Pair>(plain), std::move(repeated))));
});

template <int axis, class Edges> constexpr auto edge_of(Edges edges) {
    if constexpr (Of<Edges, u32>) {
        return edges;
    } else {
        return edges[lit<axis>];
    }
}

// What is interpolated: integers and narrow floats as f32.
inline constexpr auto as_real = fn<"as_real">([]<class X>(X x) {
    if constexpr (requires { requires Numeric<scalar_t<X>> && sizeof(scalar_t<X>) <= 4; }) {
        return cast<f32>(x);
    } else {
        return x;
    }
});

// Of the axes after the `Fixed` ones, whose indices are known.
template <bool is_linear, class... Fixed> constexpr auto sample_rest(List<Fixed...>, auto x, auto) {
    if constexpr (is_linear) {
        return as_real(x(Fixed{}...));
    } else {
        return x(Fixed{}...);
    }
}
template <bool is_linear, class... Fixed, class At>
constexpr auto sample_rest(List<Fixed...>, auto x, auto edges, At at, auto... rest) {
    constexpr int axis = sizeof...(Fixed);
    auto with = [=]<class Index>(Index) { return sample_rest<is_linear>(List<Fixed..., Index>{}, x, edges, rest...); };
    auto around = [=](auto whole) { return neighbours(whole, x.shape(lit<axis>), edge_of<axis>(edges)); };
    if constexpr (!Float<element_t<At>>) {
        return with(at);
    } else if constexpr (is_linear) {
        return let(around(floor(at)), [=](auto indices) {
            return let(with(indices[0_c]), with(indices[1_c]), [=](auto low, auto high) {
                return low + (high - low) * (at - floor(at));
            });
        });
    } else {
        auto nearest = floor(at) + select(at - floor(at) < 0.5_c, empty<element_t<At>>(), 1_c);
        return let(around(nearest)[0_c], with);
    }
}

}  // namespace cubex::detail::blocks::sampling

namespace cubex::kernels {

/// `sample_nearest(tensor, edges, coordinates...)` reads the element nearest to a point. A float coordinate counts
/// elements, whose centres are at the whole numbers, and an integer is a plain index. `edges` is an address mode such
/// as `edge::clamp`, or a tuple with one for each axis.
inline constexpr auto sample_nearest = fn<"sample_nearest">([](auto x, auto edges, auto... at) {
    return detail::blocks::sampling::sample_rest<false>(detail::blocks::List<>{}, x, edges, at...);
});

/// `sample_linear(tensor, edges, coordinates...)` interpolates along each axis whose coordinate is a float: linear,
/// bilinear or trilinear. The arguments are those of `sample_nearest`. The float coordinates have the type of the
/// result: f32, or f64 for 64-bit elements.
inline constexpr auto sample_linear = fn<"sample_linear">([](auto x, auto edges, auto... at) {
    return detail::blocks::sampling::sample_rest<true>(detail::blocks::List<>{}, x, edges, at...);
});

/// Samples an input of `axes` axes and then channels at any points, as a texture unit does. Its launcher takes
/// `(input, points, output, linear, edge)`. `points` is `[rows, columns, axes]`, and the output
/// `[rows, columns, channels]`.
template <class T, int axes> constexpr auto sample() {
    using F = std::conditional_t<sizeof(T) == 8, f64, f32>;
    constexpr auto each = kernel([](InTensor<"input", T, axes + 1> input, InTensor<"points", F, 3> points,
                                     OutTensor<"output", T, 3> output, Scalar<"linear", bool> linear,
                                     Scalar<"edge", u32> mode) {
        using namespace detail::blocks;
        Let<"i", usize> i;
        Let<"at", Coordinates> at;
        auto result = [=]<int... axis>(std::integer_sequence<int, axis...>) {
            auto by = [=](auto sampler) {
                return sampler(input, mode, points(at[0_c], at[1_c], lit<axis>)..., at[2_c]);
            };
            auto rounded = select(lit<Float<T>>, by(sample_linear), round(by(sample_linear)));
            return if_(linear, cast<T>(rounded), by(sample_nearest));
        };
        auto body = over(i, output.len(),
            at = coordinates<3>(i, shape_of(output)),
            output(at[0_c], at[1_c], at[2_c]) = result(std::make_integer_sequence<int, axes>{}));
        return expects(points.shape(2_c) == lit<axes>,
            expects(output.shape(2_c) == input.shape(lit<axes>), expects_shape<2>(points, output, body)));
    });
    return strided(each);
}

}  // namespace cubex::kernels
