// Stream compaction. A first launch counts what each cube keeps, and a second writes it.
#pragma once
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::detail::blocks {

template <class T, int rank, class Keep, class... Extra> struct Compact {
    using Input = InTensor<"input", T, rank>;
    using Span = Scalar<"span", usize>;  // of the elements that one cube takes

    static constexpr int units = 256;
    static constexpr int items = 8;
    static constexpr int tile_length = units * items;
    static constexpr int most_cubes = 2048;

    // Visits each tile of a cube's part, with a line of this unit's elements and another that is 1 for those to keep.
    // A plane's elements are neighbours.
    static constexpr auto each_tile(Input input, Span span, auto part, auto visit, Extra... extra) {
        return for_(range(part * span, part * span + min(span, input.len() - part * span), lit<tile_length>),
            [=](auto begin) {
                auto first = plane_pos * plane_dim;
                auto index = [=](auto item) {
                    return begin + first * lit<items> + item * min(plane_dim, lit<units> - first) +
                           unit_pos_plane;
                };
                return let(
                    make_line<items>([=](auto item) { return element_of(input, index(item)); }),
                    [=](auto values) {
                        return make_line<items>([=](auto item) {
                            return cast<u32>((index(item) < input.len()) &
                                             call_leading(Keep{}, values[item], index(item), extra...));
                        });
                    },
                    visit);
            });
    }

    // Gives how many of a tile's kept elements come before each of this unit's, and how many there are.
    static constexpr auto place_kept = fn([](auto kept) {
        return let(var(empty<Line<u32, items>>()),
            var<u32>(0_c),
            shared_per_plane<u32>,
            [=](auto places, auto count, auto counts) {
                auto in_plane = [=](auto item) {
                    return let(plane_ballot(kept[item] != 0_c), [=](auto votes) {
                        return block(places[item] = count + ballot_rank(votes), count += ballot_count(votes));
                    });
                };
                auto across_planes = let(var<u32>(0_c), var<u32>(0_c), [=](auto before, auto all) {
                    auto add = [=](auto plane) {
                        return block(before = select(plane == plane_pos, all, before), all += counts[plane]);
                    };
                    return block(for_(range(plane_count), add), sync_cube, tuple(places + before, all));
                });
                return block(unroll(range(lit<items>), in_plane),
                    if_(unit_pos_plane == 0_c, counts[plane_pos] = count),
                    sync_cube,
                    std::move(across_planes));
            });
    });

    template <Tier tier> static constexpr auto over_parts(Input input, auto parts, auto lambda) {
        return unless_general<tier>(has_unit_extents<0, rank - 1>(input) && input.len() <= 0x7FFF'FFFF_c,
            over_cubes(parts, lambda));
    }

    template <Tier tier> static constexpr auto count() {
        return kernel(cube<units>, [](Input input, Out<"counts", u64> counts, Span span, Extra... extra) {
            return over_parts<tier>(input, counts.len(), [=](auto part) {
                return let(var<u64>(0_c), [=](auto total) {
                    return block(each_tile(
                                     input,
                                     span,
                                     part,
                                     [=](auto, auto kept) { return total += cast<u64>(lane_sum(kept)); },
                                     extra...),
                        total = cube_sum(total),
                        if_(unit_pos == 0_c, counts[part] = total));
                });
            });
        });
    }

    template <Tier tier> static constexpr auto write() {
        return kernel(cube<units>,
            [](Input input,
                In<"counts", u64>
                    counts,
                OutTensor<"output", T, 1>
                    output,
                Out<"count", u64>
                    count,
                Span span,
                Extra... extra) {
                return over_parts<tier>(input, max(counts.len(), 1_c), [=](auto part) {
                    return let(var<u64>(0_c), [=](auto next) {
                        auto write_tile = [=](auto values, auto kept) {
                            return let(place_kept(kept), [=](auto places, auto all) {
                                return block(unroll(range(lit<items>),
                                                 [=](auto item) {
                                                     return if_(kept[item] != 0_c,
                                                         output[next + cast<u64>(places[item])] =
                                                             values[item]);
                                                 }),
                                    next += cast<u64>(all));
                            });
                        };
                        return block(for_(range(unit_pos, part, lit<units>),
                                         [=](auto other) { return next += counts[other]; }),
                            next = cube_sum(next),
                            each_tile(input, span, part, write_tile, extra...),
                            if_(unit_pos == 0_c && part + 1_c == cube_count, count[0_c] = next));
                    });
                });
            });
    }

    static constexpr auto make() {
        return steps([](Input input, OutTensor<"output", T, 1> output, Out<"count", u64> kept, Extra... extra) {
            auto span = max(div_ceil(input.len(), lit<most_cubes * tile_length>), 1_c) * lit<tile_length>;
            auto parts = div_ceil(input.len(), span);
            return expects(kept.len() == 1_c, let(scratch<u64>(select(parts > 1_c, parts, 0_c)), [=](auto counts) {
                return block(
                    launch(by_tier<in_scalars, in_general>([]<Tier tier> { return count<tier>(); }),
                        input,
                        counts,
                        span,
                        extra...),
                    launch(by_tier<in_scalars, in_general>([]<Tier tier> { return write<tier>(); }),
                        input,
                        counts,
                        output,
                        kept,
                        span,
                        extra...));
            }));
        });
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A launcher `(input, output, count, extra...)` that copies, in order, the elements for which `keep(x, index,
/// extra...)` holds. `count` gets their number, even if the output has no room for them all.
template <class T, int rank, class... Extra, class Keep> constexpr auto compact(Keep) {
    return joined_axes<{.tensors = 1, .in_order = true}>(detail::blocks::Compact<T, rank, Keep, Extra...>::make());
}

}  // namespace cubex::kernels
