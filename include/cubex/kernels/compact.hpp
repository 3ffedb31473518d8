// Stream compaction. A first launch counts what each cube keeps, and a second scatters it, in order.
#pragma once
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::detail::blocks {

template <Tier tier, class T, int rank, class Keep, class... Extra> struct Compact {
    using Input = InTensor<"input", T, rank>;
    using Span = Scalar<"span", usize>;  // of the elements that one cube takes

    static constexpr int units = 256;
    static constexpr int items = tier.general ? 2 : 8;
    static constexpr int tile_length = units * items;

    // Where each tile of a cube's part begins.
    static constexpr auto tiles_of(Input input, Span span, auto part) {
        return range(part * span, part * span + min(span, input.len() - part * span), lit<tile_length>);
    }
    // A plane takes consecutive elements, so its loads are coalesced and its ballots are in the input's order.
    static constexpr auto index_of(auto begin, auto item) {
        auto first = plane_pos * plane_dim;
        return begin + first * lit<items> + item * min(plane_dim, lit<units> - first) + unit_pos_plane;
    }
    static constexpr auto load_items(Input input, auto begin) {
        return make_line<items>([=](auto item) { return element_of(input, index_of(begin, item)); });
    }
    // 1 for each item to keep, and otherwise 0.
    static constexpr auto flags_of(Input input, auto begin, auto values, Extra... extra) {
        return make_line<items>([=](auto item) {
            auto index = index_of(begin, item);
            return cast<u32>((index < input.len()) & call_leading(Keep{}, values[item], index, extra...));
        });
    }

    // The exclusive prefix sum of a tile's flags at each of this unit's items, and their total.
    static constexpr auto scan_flags = fn<"scan_flags">([](auto flags) {
        Let<"item", u32> item;
        Let<"ballot", Line<u32, 4>> ballot;
        Let<"other", usize> other;
        Var<"ranks", Line<u32, items>> ranks;  // within the plane
        Var<"in_plane", u32> in_plane;
        Var<"before", u32> before;
        Var<"total", u32> total;
        VarOf<"counts", shared_per_plane<u32>> counts;
        return block(
            var(ranks = empty<Line<u32, items>>(), in_plane = 0_c, counts),
            unroll(item, range(lit<items>),
                ballot = plane_ballot(flags[item] != 0_c),
                ranks[item] = in_plane + ballot_rank(ballot),
                in_plane += ballot_count(ballot)),
            if_(unit_pos_plane == 0_c, counts[plane_pos] = in_plane),
            sync_cube,  // every unit reads every plane's count
            var(before = 0_c, total = 0_c),
            for_(other, range(plane_count),
                before = select(other == plane_pos, total, before),
                total += counts[other]),
            sync_cube,  // and has done so before the next tile overwrites them
            tuple(ranks + before, total));
    });

    // If the tensors among the extra parameters are single rows too, `element_of` has no branch between its loads.
    template <class X> static constexpr auto is_one_row(X x) {
        if constexpr (requires { x.rank(); }) {
            return has_unit_extents<0, rank_of<X> - 1>(x);
        } else {
            return lit<true>;
        }
    }
    static constexpr auto is_short_row(Input input) {
        return ((is_one_row(input) && input.len() <= 0x7FFF'FFFF_c) && ... && is_one_row(Extra{}));
    }

    static constexpr auto count() {
        return kernel(cube<units>, [](Input input, Out<"counts", u64> counts, Span span, Extra... extra) {
            Let<"part", usize> part;
            Let<"begin", usize> begin;
            Let<"values", decltype(load_items(input, begin))> values;
            Let<"flags", Line<u32, items>> flags;
            Var<"total", u64> total;
            auto body = over_cubes(part, counts.len(),
                var(total = 0_c),
                for_(begin, tiles_of(input, span, part),
                    values = load_items(input, begin),
                    flags = flags_of(input, begin, values, extra...),
                    total += cast<u64>(lane_sum(flags))),
                total = cube_sum(total),
                if_(unit_pos == 0_c, counts[part] = total));
            return unless_general<tier>(is_short_row(input), body);
        });
    }

    static constexpr auto scatter() {
        return kernel(cube<units>, [](Input input, In<"counts", u64> counts, OutTensor<"output", T, 1> output,
                                       Out<"count", u64> count, Span span, Extra... extra) {
            Let<"part", usize> part;
            Let<"earlier", usize> earlier;
            Let<"begin", usize> begin;
            Let<"values", decltype(load_items(input, begin))> values;
            Let<"flags", Line<u32, items>> flags;
            Let<"ranks", Line<u32, items>> ranks;
            Let<"kept", u32> kept;
            Let<"item", u32> item;
            Var<"next", u64> next;  // where the tile's first kept element goes
            auto body = over_cubes(part, max(counts.len(), 1_c),
                // Parts are few, so each cube sums the counts before its own, which saves a launch to scan them.
                var(next = 0_c),
                for_(earlier, range(unit_pos, part, lit<units>), next += counts[earlier]),
                next = cube_sum(next),
                for_(begin, tiles_of(input, span, part),
                    values = load_items(input, begin),
                    flags = flags_of(input, begin, values, extra...),
                    tuple(ranks, kept) = scan_flags(flags),
                    unroll(item, range(lit<items>),
                        if_(flags[item] != 0_c, output[next + cast<u64>(ranks[item])] = values[item])),
                    next += cast<u64>(kept)),
                if_(unit_pos == 0_c && part + 1_c == cube_count, count[0_c] = next));
            return unless_general<tier>(is_short_row(input), body);
        });
    }
};

template <class T, int rank, class Keep, class... Extra> constexpr auto compact_in_steps() {
    return steps([](InTensor<"input", T, rank> input, OutTensor<"output", T, 1> output, Out<"count", u64> kept,
                     Extra... extra) {
        constexpr int most_cubes = 2048;
        constexpr int tile_length = Compact<in_scalars, T, rank, Keep, Extra...>::tile_length;
        constexpr auto count_parts = by_tier<in_scalars, in_general>([]<Tier tier> {
            return Compact<tier, T, rank, Keep, Extra...>::count();
        });
        constexpr auto scatter_parts = by_tier<in_scalars, in_general>([]<Tier tier> {
            return Compact<tier, T, rank, Keep, Extra...>::scatter();
        });
        Let<"counts", u64[]> counts;
        auto span = max(div_ceil(input.len(), lit<most_cubes * tile_length>), 1_c) * lit<tile_length>;
        auto parts = div_ceil(input.len(), span);
        auto run = block(
            counts = scratch<u64>(select(parts > 1_c, parts, 0_c)),
            launch(count_parts, input, counts, span, extra...),
            launch(scatter_parts, input, counts, output, kept, span, extra...));
        return expects(kept.len() == 1_c, run);
    });
}

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// Stream compaction: copies, in order, the elements for which `keep(x, index, extra...)` holds. Its launcher takes
/// `(input, output, count, extra...)`. `count` gets their number, even if the output has no room for them all.
template <class T, int rank, class... Extra, class Keep> constexpr auto compact(Keep) {
    return joined_axes<{.tensors = 1, .in_order = true}>(
        any_plane_size(detail::blocks::compact_in_steps<T, rank, Keep, Extra...>()));
}

}  // namespace cubex::kernels
