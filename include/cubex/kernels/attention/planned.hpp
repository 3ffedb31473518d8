// Steps that choose among the tilings of attention, and cut its keys into parts where that is quicker.
#pragma once
#include <cubex/kernels/attention/hopper.hpp>
#include <cubex/kernels/attention/tiled.hpp>
#include <cubex/kernels/products/plan.hpp>

namespace cubex::detail::blocks {

template <class P> struct AttentionModel {
    template <Tiling> static constexpr auto takes() { return lit<true>; }
    template <Tiling tiling> static constexpr auto tiles() {
        auto together = pick<tiling.rows == TileRows::gathered>(P::group(), 1_c);
        return P::query.shape(0_c) * (P::heads() / together) *
               div_ceil(P::queries() * together, lit<tiling.sides.rows>);
    }
    // Of a causal problem's tiles, the longest counts if there is one wave, and otherwise the mean.
    template <Tiling tiling> static constexpr auto steps() {
        auto middle = (P::queries() + lit<tiling.sides.rows>) / 2_c;
        return div_ceil(P::visible(select(tiles<tiling>() <= device_cores, P::queries(), middle)),
            lit<tiling.sides.columns>);
    }
    template <Tiling tiling> static constexpr auto most_parts() {
        return pick<tiling.rows == TileRows::gathered>(steps<tiling>(), 1_c);
    }

    // Its tilings have no depth, and so no edge costs anything.
    static constexpr int element_bytes = sizeof(typename P::T);
    template <Tiling> static constexpr auto rows() { return P::queries(); }
    static constexpr auto columns() { return P::keys(); }
    static constexpr auto bytes() { return P::key.len() * lit<2 * element_bytes>; }
    static constexpr auto sum_bytes() { return P::query.len() * 4_c; }
};

// A tiling with no schedule of its own stands for the kernel that is scheduled by hand.
template <class P> inline constexpr Tiling by_hand{{HopperAttention<P>::rows, HopperAttention<P>::keys, 0}};

// The last option gathers its rows and does without TMA, and so takes any aligned call.
template <class P, Api api, Option... options> constexpr auto planned_attention() {
    constexpr auto kernels = planned_kernels<options...>([]<Tiling tiling>(auto suits) {
        if constexpr (tiling.how.forms == Forms::all) {
            auto is_whole = PartCount{} == 1_c;
            return strided(HopperAttention<P>::template make<Choice, PartCount, Partials<f32>>(suits && is_whole));
        } else {
            auto takes_parts = lit<tiling.rows == TileRows::gathered> || PartCount{} == 1_c;
            return tiled_attention<P, tiling, true>(suits && takes_parts);
        }
    });
    auto run = [=](auto choice, auto parts) {
        return with_attention_partials<P>(parts, [=](auto partials) {
            return block(P::call(kernels, choice, parts, partials),
                if_(parts > 1_c, P::call(join_attention<P>(), parts, partials)));
        });
    };
    auto are_aligned = is_aligned_to<16>(P::query) && is_aligned_to<16>(P::key) && is_aligned_to<16>(P::value);
    return steps(P::taking([=] {
        return when(P::all_in_lines() && are_aligned && P::keys() > 0_c && P::query.len() < 0x8000'0000_c,
            with_plan<AttentionModel<P>, api, options...>(run));
    }));
}

}  // namespace cubex::detail::blocks
