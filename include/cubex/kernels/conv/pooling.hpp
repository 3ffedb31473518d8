// Max and average pooling, with channels last. A backward pass gathers from the windows that hold a pixel, and so needs
// no atomics.
#pragma once
#include <cubex/kernels/conv/pixels.hpp>
#include <cubex/kernels/conv/problem.hpp>

namespace cubex::detail::blocks {

template <class T, int lanes> struct Pooling : Pixels<lanes> {
    using P = Pixels<lanes>;
    using A = Widened<T>;
    using Input = InTensor<"input", T, 4>;
    using Seeds = InTensor<"output_gradient", T, 4>;
    using Gradient = OutTensor<"input_gradient", T, 4>;
    using Window = Scalar<"window", Line<u32, 2>>;
    static constexpr Let<"y", usize> y{};
    static constexpr Let<"x", usize> x{};

    static constexpr auto window() { return cast<usize>(Window{}); }
    static constexpr auto stride() { return cast<usize>(ConvStride{}); }
    static constexpr auto padding() { return cast<usize>(ConvPadding{}); }
    static constexpr auto area() { return cast<A>(Window{}[0_c]) * cast<A>(Window{}[1_c]); }

    static constexpr auto checked(auto input, auto output, auto body) {
        auto fits = [=](auto axis, auto inner) {
            auto padded = input.shape(axis + 1_c) + 2_c * padding()[axis];
            return expects(min(stride()[axis], input.shape(axis + 1_c)) > 0_c,
                expects(2_c * padding()[axis] <= window()[axis],
                    expects(window()[axis] - 1_c < padded,
                        expects(output.shape(axis + 1_c) == (padded - window()[axis]) / stride()[axis] + 1_c, inner))));
        };
        return fits(0_c, fits(1_c, when(lit<lanes == 1> || all(max(window(), stride()) <= 0x4000_c), body)));
    }

    static constexpr auto between(auto begin, auto end, auto statement) {
        return for_(y, range(begin[0_c], end[0_c]), x, range(begin[1_c], end[1_c]), statement);
    }
    static constexpr auto over_window(auto statement) {
        return between(saturating_sub(P::own * stride(), padding()),
            min(P::own * stride() + window() - padding(), P::sides(Input{})), statement);
    }
    static constexpr auto over_holders(auto statement) {
        return between(div_ceil(saturating_sub(P::own + padding() + 1_c, window()), stride()),
            min((P::own + padding()) / stride() + 1_c, P::sides(Seeds{})), statement);
    }
    // Where a pixel lies in the window of another.
    static constexpr auto place_of(auto pixel, auto holder) {
        auto both = pixel + padding() - holder * stride();
        return cast<u32>(both[0_c] * window()[1_c] + both[1_c]);
    }

    // It stores each window's greatest element, or if `Output` holds places the first place of that. A NaN wins.
    template <class Output> static constexpr auto greatest() {
        Let<"found", Line<A, lanes>> found;
        Let<"wins", Line<bool, lanes>> wins;
        Var<"best", Line<A, lanes>> best;
        Var<"places", Line<u32, lanes>> places;
        auto look = block(found = cast<A>(P::at(Input{}, y, x)),
            wins = places == limits<u32>::max || (!(found <= best) && best == best),
            best = select(wins, found, best),
            places = select(wins, place_of(line(y, x), P::own), places));
        auto body = P::over_all(Output{}, Input{},
            var(best = 0_c, places = fill<lanes>(limits<u32>::max)),
            over_window(look),
            P::here(Output{}) = cast<scalar_t<Output>>(pick<Float<scalar_t<Output>>>(best, places)));
        return kernel([=](Input, Output, Window, ConvStride, ConvPadding) { return checked(Input{}, Output{}, body); });
    }

    static constexpr auto mean() {
        return kernel([](Input input, OutTensor<"output", T, 4> output, Window, ConvStride, ConvPadding) {
            Var<"sum", Line<A, lanes>> sum;
            return checked(input, output,
                P::over_all(output, input,
                    var(sum = 0_c),
                    over_window(sum += cast<A>(P::at(input, y, x)) / area()),
                    P::here(output) = cast<T>(sum)));
        });
    }

    template <class... Places> static constexpr auto gradient() {
        return kernel([](Places... places, Seeds seeds, Gradient to, Window, ConvStride, ConvPadding) {
            Var<"sum", Line<A, lanes>> sum;
            auto is_own = (lit<true> && ... && (P::at(places, y, x) == place_of(P::own, line(y, x))));
            return checked(to, seeds,
                P::over_all(to, seeds,
                    var(sum = 0_c),
                    over_holders(sum += select(is_own, cast<A>(P::at(seeds, y, x)), 0_c)),
                    P::here(to) = cast<T>(pick<sizeof...(Places) == 0>([=] { return sum / area(); },
                        [=] { return sum; })())));
        });
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// 2D max pooling of NHWC images. Its launcher takes `(input, output, window, stride, padding)`. The padding is at most
/// half the window, and never wins.
template <class T> constexpr auto max_pool2d() {
    using namespace detail::blocks;
    return by_pixels<T>([]<int lanes> { return Pooling<T, lanes>::template greatest<OutTensor<"output", T, 4>>(); });
}

/// 2D average pooling of NHWC images. Its launcher takes `(input, output, window, stride, padding)`. The padding is at
/// most half the window, and counts as zeros.
template <class T> constexpr auto average_pool2d() {
    using namespace detail::blocks;
    return by_pixels<T>([]<int lanes> { return Pooling<T, lanes>::mean(); });
}

/// The backward pass of `max_pool2d`. Its launcher takes
/// `(input, output_gradient, input_gradient, window, stride, padding)`. Of equal elements in a window, the first gets
/// the gradient.
template <class T> constexpr auto max_pool2d_backward() {
    using namespace detail::blocks;
    using P = Pooling<T, 1>;
    return steps([](typename P::Input input, typename P::Seeds seeds, typename P::Gradient gradient,
                     typename P::Window window, ConvStride stride, ConvPadding padding) {
        Let<"memory", u32[]> memory;
        auto row = seeds.shape(2_c) * seeds.shape(3_c);
        auto places = as_tensor(memory, seeds.shape(0_c), seeds.shape(1_c), seeds.shape(2_c), seeds.shape(3_c),
            seeds.shape(1_c) * row, row, seeds.shape(3_c), 1_c);
        constexpr auto find =
            by_pixels<T>([]<int lanes> { return Pooling<T, lanes>::template greatest<OutTensor<"places", u32, 4>>(); });
        constexpr auto gather =
            by_pixels<T>([]<int lanes> { return Pooling<T, lanes>::template gradient<InTensor<"places", u32, 4>>(); });
        return expects_shape<4>(input, gradient,
            expects(cast<usize>(window[0_c]) * window[1_c] < limits<u32>::max,
                block(memory = scratch<u32>(seeds.len()),
                    launch(find, input, places, window, stride, padding),
                    launch(gather, places, seeds, gradient, window, stride, padding))));
    });
}

/// The backward pass of `average_pool2d`. Its launcher takes
/// `(output_gradient, input_gradient, window, stride, padding)`.
template <class T> constexpr auto average_pool2d_backward() {
    using namespace detail::blocks;
    return by_pixels<T>([]<int lanes> { return Pooling<T, lanes>::template gradient<>(); });
}

}  // namespace cubex::kernels
