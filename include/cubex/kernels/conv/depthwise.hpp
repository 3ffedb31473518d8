// Convolution in groups too small for a product of tiles, down to the single channels of a depthwise filter. Each has
// as many features as channels. A unit has 8 neighbouring features of a few pixels, and a cube keeps its weights in
// shared memory.
#pragma once
#include <cubex/kernels/conv/problem.hpp>

namespace cubex::detail::blocks {

template <class P, int channels> constexpr auto depthwise_conv() {
    constexpr int lanes = 8;
    constexpr int across = 4;  // lines of a cube
    constexpr int down = 128 / across;
    constexpr int own = 4;    // pixels of a unit, side by side
    constexpr int reach = 4;  // taps along x that share their loads, if the stride and the dilation agree
    constexpr int most_weights = channels == 1 ? 128 : 9 * channels;
    using Sums = Line<f32, lanes>;
    using Results = Line<typename P::Result, lanes>;
    Let<"stretch", usize> stretch;
    Let<"index", usize> index;
    Let<"row", usize> row;
    Let<"image", usize> image;
    Let<"i", usize> i;
    Let<"tap_y", usize> tap_y;
    Let<"tap_x", usize> tap_x;
    Let<"together", usize> together;
    Let<"t", u32> t;
    Let<"p", u32> p;
    Let<"k", u32> k;
    Let<"lane", u32> lane;
    Let<"weight", Sums> weight;
    Var<"results", Results> results;
    VarOf<"sums", local<Sums, own>> sums;
    VarOf<"found", local<Sums, own + reach - 1>> found;
    VarOf<"weights", shared<f32, most_weights, across * lanes>> weights;
    constexpr auto x = P::input;
    constexpr auto y = P::output;
    auto runs = div_ceil(y.shape(2_c), lit<own>);  // of a row
    auto run = index * lit<down> + unit_pos / lit<across>;
    auto own_y = row - image * y.shape(1_c);
    auto own_x = (run - row * runs) * lit<own> + p;
    auto feature = lit<lanes> * (stretch * lit<across> + unit_pos % lit<across>);
    auto line_of_pixel = [=](auto of, auto at_y, auto at_x) {
        auto exists = (image < of.shape(0_c)) & (at_y < of.shape(1_c)) & (at_x < of.shape(2_c)) &
                      (feature < P::features());
        auto place = image * of.stride(0_c) + at_y * of.stride(1_c) + at_x * of.stride(2_c) + feature;
        return as_lines<lanes>(of.storage())[select(exists, place / lit<lanes>, limits<usize>::max)];
    };
    auto tap = i / lit<channels>;
    auto take_weights = for_(i, range(unit_pos / 32_c, P::taps() * lit<channels>, 4_c),
        weights(i, unit_pos % 32_c) = cast<f32>(P::filter(tap / P::filter.shape(1_c), tap % P::filter.shape(1_c),
            i % lit<channels>, stretch * 32_c + unit_pos % 32_c)));
    auto most_together = select(P::stride[1_c] == P::dilation[1_c], lit<reach>, cast<usize>(1_c));
    auto add_tap = unroll(k, range(lit<channels>),
        weight = as_lines<lanes>(weights).unchecked((tap_y * P::filter.shape(1_c) + tap_x + t) * lit<channels> + k,
            unit_pos % lit<across>),
        unroll(p, range(lit<own>),
            unroll(lane, range(lit<lanes>),
                sums[p][lane] += found[p + t][lane / lit<channels> * lit<channels> + k] * weight[lane])));
    auto add_taps = block(var(found),
        together = min(most_together, P::filter.shape(1_c) - tap_x),
        unroll(p, range(lit<own + reach - 1>),
            found[p] = cast<f32>(line_of_pixel(x,
                own_y * P::stride[0_c] - P::padding[0_c] + tap_y * P::dilation[0_c],
                select(p < lit<own> || p < lit<own - 1> + together,
                    own_x * P::stride[1_c] - P::padding[1_c] + tap_x * P::dilation[1_c], limits<usize>::max)))),
        unroll(t, range(lit<reach>), if_(t == 0_c || t < together, add_tap)));
    auto body = over_cubes(stretch, div_ceil(P::features(), lit<across * lanes>),
        index, div_ceil(y.shape(0_c) * y.shape(1_c) * runs, lit<down>),
        var(weights, sums, results = empty<Results>()),
        take_weights,
        row = run / runs,
        image = row / y.shape(1_c),
        unroll(p, range(lit<own>), sums[p] = empty<Sums>()),
        sync_cube,
        for_(tap_y, range(P::filter.shape(0_c)),
            for_(tap_x, range(0_c, P::filter.shape(1_c), most_together), add_taps)),
        unroll(p, range(lit<own>),
            unroll(lane, range(lit<lanes>),
                results[lane] = P::finish(sums[p][lane], row * y.shape(2_c) + own_x, feature + lane)),
            line_of_pixel(y, own_y, own_x) = results));
    auto suits = P::channels() == lit<channels> && P::groups() > 1_c && x.shape(3_c) == P::features() &&
                 P::taps() * lit<channels> <= lit<most_weights> && has_lines<lanes, 3>(x) && has_lines<lanes, 3>(y);
    return strided(kernel(cube<128>, resident<4>, P::taking([=] { return when(P::is_small() && suits, body); })));
}

}  // namespace cubex::detail::blocks
