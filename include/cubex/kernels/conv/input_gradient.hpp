// The gradient of a convolution's input is a convolution of the output's gradient with the filter turned over. With a
// stride there is one for each phase of the pixels, of only those taps that reach it, so no product is of a zero.
#pragma once
#include <cubex/kernels/conv/problem.hpp>
#include <cubex/kernels/elementwise.hpp>

namespace cubex::detail::blocks {

// Both are [y, x, group, outer, inner].
template <class T, int lanes>
inline constexpr auto turn_over =
    kernel([](InTensor<"from", Line<T, lanes>, 5> from, OutTensor<"to", Line<T, lanes>, 5> to) {
        Let<"i", usize> i;
        Let<"tap", usize> tap;
        auto y = tap / to.shape(1_c);
        auto x = tap % to.shape(1_c);
        auto row = i / to.lines();
        auto at = [=](auto of, auto... place) {
            return of(place..., row / to.shape(3_c), row % to.shape(3_c), i % to.lines());
        };
        return over(i, to.shape(2_c) * to.shape(3_c) * to.lines(), tap, to.shape(0_c) * to.shape(1_c),
            at(to, y, x) = at(from, to.shape(0_c) - 1_c - y, to.shape(1_c) - 1_c - x));
    });

// Along one axis: how many taps reach the pixels of a phase, the last of them, and their spacing.
inline constexpr auto taps_of_phase = fn<"taps_of_phase">([](auto phase, auto taps, auto axis) {
    Let<"tap", usize> tap;
    Var<"found", Line<usize, 4>> found;
    auto stride = cast<usize>(ConvStride{}[axis]);
    return block(var(found = line<usize>(0_c, 0_c, 1_c, 0_c)),
        for_(tap, range(taps),
            if_((phase + ConvPadding{}[axis]) % stride == tap * ConvDilation{}[axis] % stride,
                found = line(found[0_c] + 1_c, tap, select(found[0_c] == 0_c, 1_c, tap - found[1_c]), found[3_c]))),
        found);
});

// `forward` are the variants of a convolution that takes an output of any sides.
template <class T> constexpr auto conv_input_gradient(auto forward) {
    return steps([=](InTensor<"output_gradient", T, 4> seeds, InTensor<"filter", T, 4> filter,
                     OutTensor<"input_gradient", T, 4> gradient, ConvStride stride, ConvPadding padding,
                     ConvDilation dilation) {
        using Pair = Line<usize, 2>;
        Let<"memory", T[]> memory;
        Let<"y", usize> y;
        Let<"x", usize> x;
        Let<"down", Line<usize, 4>> down;
        Let<"along", Line<usize, 4>> along;
        Let<"skipped", Pair> skipped;
        auto groups = groups_of(gradient, filter);
        auto channels = filter.shape(2_c);
        auto features = filter.shape(3_c) / groups;
        auto of_tap = channels * filter.shape(3_c);
        auto sides_of = [](auto of, auto first) { return line(of.shape(first), of.shape(first + 1_c)); };
        auto steps_of = [](auto of, auto first) { return line(of.stride(first), of.stride(first + 1_c)); };
        auto from = [](auto of, auto corner) { return of.storage().slice(lane_sum(corner), of.storage().len()); };

        // The copy is [y, x, feature of a group, channel], and has its neighbours along the axis that the filter does.
        auto by_channels = filter.stride(2_c) == 1_c || channels == 1_c;
        auto turn_part = [=](auto storage, auto tap_y, auto tap_x, auto group, auto channel, auto feature) {
            return as_tensor(storage, filter.shape(0_c), filter.shape(1_c), groups,
                select(by_channels, features, channels), select(by_channels, channels, features), tap_y, tap_x, group,
                select(by_channels, feature, channel), select(by_channels, channel, feature));
        };
        auto channel_step = select(by_channels, 1_c, features);
        auto feature_step = select(by_channels, gradient.shape(3_c), 1_c);
        auto turn = launch(variants(for_gpus(strided(turn_over<T, line_of<T>>)), general(turn_over<T, 1>)),
            turn_part(filter.storage(), filter.stride(0_c), filter.stride(1_c), features * filter.stride(3_c),
                filter.stride(2_c), filter.stride(3_c)),
            turn_part(memory, filter.shape(1_c) * of_tap, of_tap, channels * channel_step, channel_step, feature_step));

        auto phases = [=](auto turned) {
            auto phase = line(y, x);
            auto wide = [](auto pair) { return cast<usize>(pair); };
            auto both = [=](auto nth) { return line(down[nth], along[nth]); };
            auto reach = both(1_c) * wide(dilation);
            auto extents = div_ceil(sides_of(gradient, 1_c) - phase, wide(stride));
            auto gaps = steps_of(gradient, 1_c) * wide(stride);
            auto own = as_tensor(from(gradient, phase * steps_of(gradient, 1_c)), gradient.shape(0_c), extents[0_c],
                extents[1_c], gradient.shape(3_c), gradient.stride(0_c), gaps[0_c], gaps[1_c], gradient.stride(3_c));
            auto left = sides_of(seeds, 1_c) - skipped;
            auto tap_gaps = steps_of(turned, 0_c) * both(2_c);
            auto convolve = launch(forward,
                as_tensor(from(seeds, skipped * steps_of(seeds, 1_c)), seeds.shape(0_c), left[0_c], left[1_c],
                    seeds.shape(3_c), seeds.stride(0_c), seeds.stride(1_c), seeds.stride(2_c), seeds.stride(3_c)),
                as_tensor(from(turned, (sides_of(filter, 0_c) - 1_c - both(1_c)) * steps_of(turned, 0_c)), down[0_c],
                    along[0_c], features, gradient.shape(3_c), tap_gaps[0_c], tap_gaps[1_c], turned.stride(2_c),
                    turned.stride(3_c)),
                own, line<u32>(1_c, 1_c), cast<u32>(saturating_sub(reach, phase + wide(padding)) / wide(stride)),
                cast<u32>(max(both(2_c) * wide(dilation) / wide(stride), 1_c)));
            auto counts = min(wide(stride), sides_of(gradient, 1_c));
            return for_(y, range(counts[0_c]), x, range(counts[1_c]),
                down = taps_of_phase(y, filter.shape(0_c), 0_c),
                along = taps_of_phase(x, filter.shape(1_c), 1_c),
                skipped = saturating_sub(phase + wide(padding), reach) / wide(stride),
                if_(all(both(0_c) != 0_c && skipped < sides_of(seeds, 1_c)) && seeds.len() != 0_c, std::move(convolve),
                    launch(fill_tensor<T, 4>(), own, empty<T>())));
        };
        auto is_pointwise = filter.len() == of_tap && groups == 1_c;
        auto swapped = as_tensor(filter.storage(), 1_c, 1_c, features, channels, 0_c, 0_c, filter.stride(3_c),
            filter.stride(2_c));
        auto copied = as_tensor(memory, filter.shape(0_c), filter.shape(1_c), features, gradient.shape(3_c),
            filter.shape(1_c) * of_tap, of_tap, feature_step, channel_step);
        return expects_sides(gradient, filter, seeds,
            if_(gradient.len() != 0_c,
                if_(is_pointwise, let(swapped, phases),
                    block(memory = scratch<T>(filter.len()), std::move(turn), let(copied, phases)))));
    });
}

}  // namespace cubex::detail::blocks
