// Steps that turn a convolution into one that is quicker and gives the same, and pass it on to the later variants.
#pragma once
#include <cubex/kernels/conv/problem.hpp>

namespace cubex::detail::blocks {

// `to` is dense, and has the images and the rows of `from`. `window` is the taps, stride, padding and dilation along x.
template <class T>
inline constexpr auto unfold = strided(kernel(
    [](InTensor<"from", T, 4> from, OutTensor<"to", T, 4> to, Scalar<"window", Line<u32, 4>> window) {
        constexpr int lanes = line_of<T>;
        Let<"index", usize> index;
        Let<"pixel", usize> pixel;
        Let<"row", usize> row;
        Let<"image", usize> image;
        Let<"lane", u32> lane;
        Var<"tap", usize> tap;
        Var<"channel", usize> channel;
        Var<"found", Line<T, lanes>> found;
        auto lines = to.shape(3_c) / lit<lanes>;
        auto first = (index - pixel * lines) * lit<lanes>;
        auto left = (pixel - row * to.shape(2_c)) * window[1_c] - window[2_c];
        return over(index, to.len() / lit<lanes>,
            pixel = index / lines,
            row = pixel / to.shape(2_c),
            image = row / to.shape(1_c),
            var(tap = first / from.shape(3_c), channel = first % from.shape(3_c), found = empty<Line<T, lanes>>()),
            unroll(lane, range(lit<lanes>),
                found[lane] = from(image, row - image * to.shape(1_c),
                    select(tap < window[0_c], left + tap * window[3_c], from.shape(2_c)), channel),
                channel += 1_c,
                if_(channel == from.shape(3_c), block(channel = 0_c, tap += 1_c))),
            as_lines<lanes>(to.storage())[index] = found);
    }));

// Tiles move fastest as long, aligned runs of channels. So an image with few channels is copied with the taps along x
// side by side, as the channels of a filter that is one tap wide; and any other that is not aligned is only padded.
template <class P> constexpr auto unfolded_conv() {
    using T = typename P::T;
    constexpr int lanes = line_of<T>;
    Let<"image_copy", T[]> image_copy;
    Let<"filter_copy", T[]> filter_copy;
    Let<"joins", bool> joins;
    Let<"taps", u32> taps;  // that become one
    Let<"width", usize> width;
    Let<"channels", usize> channels;
    constexpr auto x = P::input;
    constexpr auto w = P::filter;
    auto dense = [=](auto memory, auto count, auto height, auto length) {
        return as_tensor(memory, count, height, length, channels, height * length * channels, length * channels,
            channels, 1_c);
    };
    auto is_narrow = P::channels() < lit<4 * lanes> && w.shape(1_c) > 1_c && w.shape(1_c) <= 32_c;
    auto is_aligned = has_lines<lanes, 3>(x) && is_aligned_to<16>(x) && is_aligned_to<16>(w) &&
                      (has_lines<lanes, 2>(w) || has_lines<lanes, 3>(w));
    auto pixels = x.shape(0_c) * x.shape(1_c) * max(x.shape(2_c), P::output.shape(2_c));
    auto most_channels = P::channels() * select(is_narrow, w.shape(1_c), 1_c) + lit<lanes>;
    auto room = most_channels * max(pixels, P::features() * P::taps());
    auto is_worth_it = P::groups() == 1_c && x.len() > 0_c && P::pixels() * P::features() >= 4096_c;
    auto across = w.shape(1_c) / taps;
    auto or_plain = [=](auto pair, auto plain) { return line(pair[0_c], select(joins, plain, pair[1_c])); };
    auto by_features = as_tensor(w.storage(), w.shape(3_c), w.shape(0_c), w.shape(1_c), w.shape(2_c),
        w.stride(3_c), w.stride(0_c), w.stride(1_c), w.stride(2_c));
    auto unmoved = line(taps, 1_c, 0_c, 1_c);
    return steps(P::taking([=] {
        return when(P::is_small() && is_worth_it && (is_narrow || !is_aligned) && room < 0x8000'0000_c,
            block(joins = is_narrow,
                taps = select(joins, cast<u32>(w.shape(1_c)), 1_c),
                width = select(joins, P::output.shape(2_c), x.shape(2_c)),
                channels = div_ceil(taps * P::channels(), lit<lanes>) * lit<lanes>,
                image_copy = scratch<T>(x.shape(0_c) * x.shape(1_c) * width * channels),
                filter_copy = scratch<T>(P::features() * w.shape(0_c) * across * channels),
                launch(unfold<T>, x, dense(image_copy, x.shape(0_c), x.shape(1_c), width),
                    select(joins, line(taps, P::stride[1_c], P::padding[1_c], P::dilation[1_c]), unmoved)),
                launch(unfold<T>, by_features, dense(filter_copy, P::features(), w.shape(0_c), across), unmoved),
                P::call(later_variants,
                    dense(image_copy, x.shape(0_c), x.shape(1_c), width),
                    as_tensor(filter_copy, w.shape(0_c), across, channels, P::features(),
                        across * channels, channels, 1_c, w.shape(0_c) * across * channels),
                    P::output, or_plain(P::stride, 1_c), or_plain(P::padding, 0_c), P::dilation)));
    }));
}

// To a filter of one tap, dense images are one long row.
template <class P> constexpr auto flattened_conv() {
    auto is_pointwise = P::taps() == 1_c && all(P::stride == 1_c) && all(P::padding == 0_c) &&
                        P::input.shape(1_c) == P::output.shape(1_c) && P::input.shape(2_c) == P::output.shape(2_c);
    return steps(P::taking([=] {
        return when(is_pointwise && P::pixels() > P::output.shape(2_c) && is_one_row(P::input) && is_one_row(P::output),
            P::call(later_variants, as_one_row(P::input), P::filter, as_one_row(P::output),
                P::stride, P::padding, P::dilation));
    }));
}

}  // namespace cubex::detail::blocks
