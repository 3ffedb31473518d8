// Resizing images with channels last, to the nearest pixel or bilinearly. Positions are exact fractions, so the
// backward pass can gather from just the pixels that read its own, and needs no atomics.
#pragma once
#include <cubex/kernels/conv/pixels.hpp>

namespace cubex::detail::blocks {

// `Source` has the input's shape, and `Target` the output's.
template <class T, int lanes, class Source, class Target> struct Resizing : Pixels<lanes> {
    using P = Pixels<lanes>;
    using A = Widened<T>;
    using Linear = Scalar<"linear", bool>;
    using Corners = Scalar<"align_corners", bool>;

    // Pixel o of the output lies at (o * step + ahead - behind) / unit in the input.
    static constexpr auto choose(auto nearest, auto corners, auto centres) {
        return select(Linear{}, select(Corners{}, corners, centres), nearest);
    }
    static constexpr auto from() { return P::sides(Source{}); }
    static constexpr auto to() { return P::sides(Target{}); }
    static constexpr auto step() { return choose(from(), from() - 1_c, 2_c * from()); }
    static constexpr auto unit() { return choose(to(), max(to() - 1_c, 1_c), 2_c * to()); }
    static constexpr auto ahead() { return select(Linear{} && !Corners{}, from(), 0_c); }
    static constexpr auto behind() { return select(Linear{} && !Corners{}, to(), 0_c); }

    static constexpr auto position(auto pixel) { return saturating_sub(pixel * step() + ahead(), behind()); }
    static constexpr auto lower(auto pixel) { return position(pixel) / unit(); }
    static constexpr auto upper(auto pixel) { return min(lower(pixel) + 1_c, from() - 1_c); }
    static constexpr auto upper_share(auto pixel) {
        auto is_between = Linear{} && upper(pixel) != lower(pixel);
        return select(is_between, cast<A>(position(pixel) % unit()) / cast<A>(unit()), 0_c);
    }
    // The first pixel of the output whose lower neighbour is at least this one.
    static constexpr auto first_past(auto pixel) {
        auto first = div_ceil(saturating_sub(pixel * unit() + behind(), ahead()), max(step(), 1_c));
        return select(pixel == 0_c, 0_c, select(step() == 0_c, to(), min(first, to())));
    }

    static constexpr auto checked(auto body) {
        return expects(all(from() > 0_c), expects(all(max(from(), to()) <= 0x4000'0000_c), body));
    }

    // A pixel with no share is not read, so that an infinity there does no harm.
    static constexpr auto forward() {
        Let<"corner", u32> corner;
        Let<"shares", Line<A, 2>> shares;
        Let<"pixel", typename P::Pair> pixel;
        Var<"sum", Line<A, lanes>> sum;
        auto is_upper = line(corner / 2_c, corner % 2_c) != 0_c;
        auto share = select(is_upper, shares, 1_c - shares);
        auto body = P::over_all(Target{}, Source{},
            var(sum = -0.0_c),
            shares = upper_share(P::own),
            unroll(corner, range(4_c),
                pixel = select(is_upper, upper(P::own), lower(P::own)),
                if_(all(share != 0_c),
                    sum += share[0_c] * share[1_c] * cast<A>(P::at(Source{}, pixel[0_c], pixel[1_c])))),
            P::here(Target{}) = cast<T>(sum));
        return kernel([=](Source, Target, Linear, Corners) { return checked(body); });
    }

    static constexpr auto backward() {
        Let<"y", usize> y;
        Let<"x", usize> x;
        Let<"begin", typename P::Pair> begin;
        Let<"end", typename P::Pair> end;
        Let<"share", Line<A, 2>> share;
        Var<"sum", Line<A, lanes>> sum;
        auto reader = line(y, x);
        auto body = P::over_all(Source{}, Target{},
            var(sum = 0_c),
            begin = first_past(saturating_sub(P::own, cast<usize>(Linear{}))),
            end = first_past(P::own + 1_c),
            for_(y, range(begin[0_c], end[0_c]), x, range(begin[1_c], end[1_c]),
                share = select(lower(reader) == P::own, 1_c - upper_share(reader), upper_share(reader)),
                if_(all(share != 0_c), sum += share[0_c] * share[1_c] * cast<A>(P::at(Target{}, y, x)))),
            P::here(Source{}) = cast<T>(sum));
        return kernel([=](Target, Source, Linear, Corners) { return checked(body); });
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// Resizes NHWC images to the output's height and width, by nearest-neighbour or bilinear interpolation. Its launcher
/// takes `(input, output, linear, align_corners)`.
template <class T> constexpr auto resize2d() {
    using namespace detail::blocks;
    return by_pixels<T>([]<int lanes> {
        return Resizing<T, lanes, InTensor<"input", T, 4>, OutTensor<"output", T, 4>>::forward();
    });
}

/// The backward pass of `resize2d`. Its launcher takes `(output_gradient, input_gradient, linear, align_corners)`.
template <class T> constexpr auto resize2d_backward() {
    using namespace detail::blocks;
    return by_pixels<T>([]<int lanes> {
        return Resizing<T, lanes, OutTensor<"input_gradient", T, 4>, InTensor<"output_gradient", T, 4>>::backward();
    });
}

}  // namespace cubex::kernels
