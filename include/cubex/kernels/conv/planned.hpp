// Steps that choose among the tilings of a convolution, and cut its depth into parts where that is quicker.
#pragma once
#include <cubex/kernels/conv/tiled.hpp>
#include <cubex/kernels/products/plan.hpp>

namespace cubex::detail::blocks {

template <class P> struct ConvModel {
    static constexpr int lanes = line_of<typename P::T>;
    static constexpr Let<"features", usize> features{};  // of a group
    static constexpr Let<"is_aligned", bool> is_aligned{};
    static constexpr Let<"by_channels", bool> by_channels{};  // whether the filter's neighbours lie along those
    static constexpr Let<"has_plain_rows", bool> has_plain_rows{};

    static constexpr auto with_layouts(auto body) {
        constexpr int results = line_of<typename P::Result>;
        auto by_features = has_lines<lanes, 3>(P::filter) && is_multiple_of(features, lit<lanes>);
        return block(features = P::features() / P::groups(),
            by_channels = !by_features && has_lines<lanes, 2>(P::filter),
            is_aligned = has_lines<lanes, 3>(P::input) && is_multiple_of(P::channels(), lit<lanes>) &&
                         is_aligned_to<16>(P::input) && is_aligned_to<16>(P::filter) && (by_channels || by_features),
            has_plain_rows = P::stride[1_c] == 1_c && has_lines<results, 3>(P::output) &&
                             is_multiple_of(features, lit<results>) && is_aligned_to<16>(P::output),
            body);
    }

    // The forms name the input first if it is loaded in plain rows, and otherwise only the filter.
    template <Tiling tiling> static constexpr auto takes() {
        constexpr bool is_plain = tiling.rows == TileRows::plain;
        constexpr Forms turned = is_plain ? Forms::nt : Forms::tn;
        auto has_form = select(by_channels, lit<tiling.how.has(turned)>, lit<tiling.how.has(Forms::nn)>);
        auto is_mostly_idle = lit<(tiling.sides.columns > 32)> && 4_c * features <= lit<tiling.sides.columns>;
        return lit<tiling.rows == TileRows::elements> ||
               (is_aligned && has_form && !is_mostly_idle && (lit<!is_plain> || has_plain_rows));
    }
    template <Tiling tiling> static constexpr auto tiles() {
        constexpr auto rows = lit<tiling.sides.rows>;
        auto by_stretches = P::output.shape(0_c) * P::output.shape(1_c) * div_ceil(P::output.shape(2_c), rows);
        return P::groups() * pick<tiling.rows == TileRows::plain>(by_stretches, div_ceil(P::pixels(), rows)) *
               div_ceil(features, lit<tiling.sides.columns>);
    }
    template <Tiling tiling> static constexpr auto steps() {
        constexpr auto depth = lit<tiling.sides.depth>;
        return pick<tiling.rows == TileRows::elements>(div_ceil(P::taps() * P::channels(), depth),
            P::taps() * div_ceil(P::channels(), depth));
    }
    template <Tiling tiling> static constexpr auto most_parts() {
        return pick<tiling.rows == TileRows::plain>(1_c, steps<tiling>() / 2_c);
    }

    static constexpr int element_bytes = sizeof(typename P::T);
    template <Tiling tiling> static constexpr auto rows() {
        return pick<tiling.rows == TileRows::plain>(P::output.shape(2_c), cast<usize>(lit<tiling.sides.rows>));
    }
    static constexpr auto columns() { return features; }
    static constexpr auto bytes() { return (P::input.len() + P::filter.len()) * lit<element_bytes>; }
    static constexpr auto sum_bytes() { return P::output.len() * 4_c; }
};

template <class P, Api api, Option... options> constexpr auto planned_conv() {
    using G = Grouped<P>;
    using Model = ConvModel<P>;
    constexpr auto kernels = planned_kernels<options...>([]<Tiling tiling>(auto suits) {
        auto is_plain = PartCount{} == 1_c && P::stride[1_c] == 1_c;
        return tiled_conv<P, tiling, true>(suits && (lit<tiling.rows != TileRows::plain> || is_plain));
    });
    constexpr auto join = strided(kernel(cube<256>, G::template taking<PartCount, FinishedPartials<f32>>([] {
        return add_up_parts<f32>([](auto... all) { return G::leave(all...); });
    })));
    auto run = [=](auto choice, auto parts) {
        return with_partials<f32>(parts, P::groups(), P::pixels(), Model::features, [=](auto partials) {
            return block(G::call(kernels, choice, parts, partials), if_(parts > 1_c, G::call(join, parts, partials)));
        });
    };
    return steps(P::taking([=] {
        return when(P::is_small(), Model::with_layouts(with_plan<Model, api, options...>(run)));
    }));
}

}  // namespace cubex::detail::blocks
