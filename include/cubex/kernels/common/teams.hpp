// A team is 2^k units that share a row. Its size is chosen at run time, so that one kernel suits rows of many lengths.
#pragma once
#include <cubex/kernels/common/calling.hpp>

namespace cubex::detail::blocks {

template <int units> inline constexpr int log2_of = std::countr_zero(static_cast<unsigned>(units));

// The k of the least team that has `wanted` units, or else `most`.
template <int most, class Wanted> constexpr auto team_bits(Wanted wanted) {
    return 32_c - leading_zeros(cast<u32>(clamp(wanted, 1_c, lit<most>)) - 1_c);
}

// Which team a unit belongs to, and which member it is. Members are neighbours, or with `across` the teams are.
template <int units>
inline constexpr auto role_of = fn<"role_of">([](auto unit, auto bits, auto across) {
    auto gap = lit<log2_of<units>> - bits;
    auto team = select(across, unit & ((1_c << gap) - 1_c), unit >> bits);
    auto member = select(across, unit >> gap, unit & ((1_c << bits) - 1_c));
    return tuple(team, member);
});

// With teams of neighbours, the number of this unit's team, counting on through the cubes before this one.
template <int units> constexpr auto team_number(auto cube, auto bits) {
    return (cube << (lit<log2_of<units>> - bits)) + (unit_pos >> bits);
}

inline constexpr auto unit_pos_cluster = cast<u32>(cube_pos_cluster * cube_dim + unit_pos);

// A butterfly reduction by shuffles, among the units of a plane whose positions differ only in bits `low` up to `high`.
// This loop and that of `team_reduce` have no plain counter, with which NVIDIA's compilers unroll them sevenfold.
inline constexpr auto butterfly = fn<"butterfly">([](auto total, auto join, auto low, auto high) {
    Var<"mask", u32> mask;
    return block(
        var(mask = cast<u32>(1_c) << low),
        while_(mask < cast<u32>(1_c) << high, total = join(total, plane_shuffle_xor(total, mask)), mask *= 2_c));
});

// An all-reduce over a team of 2^bits units, 2^gap apart, in a fixed order: by shuffles within each plane, and through
// shared memory between planes. The join must commute. A team may span a cluster, all of whose units must come here.
template <int units>
inline constexpr auto team_reduce = fn<"team_reduce">([](auto x, auto join, auto gap, auto bits) {
    Let<"reach", decltype(gap + bits)> reach;  // shuffles cover the bits of a position below this one
    // The 2^sharers members of a plane that read back the partials take different ones, and then shuffle again.
    Let<"sharers", decltype(reach)> sharers;
    Let<"holder", decltype(unit_pos_cluster + reach)> holder;
    Var<"turn", decltype(reach)> turn;
    Var<"total", decltype(x)> total;
    VarOf<"partials", shared<element_t<decltype(x)>, units>> partials;
    auto plane_bits = select(count_ones(plane_dim) == 1_c, trailing_zeros(plane_dim), 0_c);
    auto unit = unit_pos_cluster;
    auto leader = unit & ~(((1_c << bits) - 1_c) << gap);
    auto is_first_in_plane = (unit & ((1_c << reach) - 1_c)) >> gap == 0_c;
    auto slot_of = [=](auto own) { return (own >> reach << gap) + (own & ((1_c << gap) - 1_c)); };
    auto last_turn = (1_c << (gap + bits - reach - sharers)) - 1_c;
    auto partial = fn<"partial">([=](auto nth) {
        return block(
            holder = leader + (((nth << sharers) + (unit >> gap & ((1_c << sharers) - 1_c))) << reach),
            shared_of(partials, holder / lit<units> % cluster_dim).unchecked(slot_of(holder % lit<units>)));
    });
    auto between_planes = block(
        var(partials),
        sharers = min(reach - gap, gap + bits - reach),
        if_(is_first_in_plane, partials.unchecked(slot_of(unit % lit<units>)) = total),
        sync_cluster,  // every partial is written, and so every cube has started, before any is read
        total = partial(0_c),
        var(turn = 1_c & last_turn),
        while_(turn != 0_c, total = join(total, partial(turn)), turn = (turn + 1_c) & last_turn),
        butterfly(ref(total), join, gap, gap + sharers),
        sync_cluster);  // no cube exits or reuses its shared memory while a unit still reads it
    return block(
        var(total = x),
        reach = min(max(plane_bits, gap), gap + bits),
        butterfly(ref(total), join, gap, reach),
        if_(reach < gap + bits, between_planes),
        total);
});

// An exclusive scan over a team of neighbours: Kogge-Stone by shuffles if planes hold whole teams, and otherwise a
// segmented scan of the cube. That has barriers, so the whole cube must come here.
inline constexpr auto team_exclusive_scan = fn<"team_exclusive_scan">(
    [](auto x, auto identity, auto join, auto member, auto bits) {
        Let<"bit", decltype(bits)> bit;
        Var<"total", decltype(x)> total;
        auto within_plane = block(
            var(total = x),
            for_(bit, range(bits),
                total = select(member >> bit != 0_c, join(plane_shuffle_up(total, 1_c << bit), total), total)),
            plane_shuffle_up(total, 1_c));
        // It joins tuples of a flag, which marks the head of a segment, and a value.
        auto segmented = fn<"segmented">([=](auto a, auto b) {
            return tuple(a[0_c] | b[0_c], select(b[0_c], b[1_c], join(a[1_c], b[1_c])));
        });
        auto within_cube = cube_exclusive_scan(tuple(member == 0_c, x), tuple(lit<false>, identity), segmented)[1_c];
        auto fits_plane = (plane_dim & ((1_c << bits) - 1_c)) == 0_c;
        return select(member == 0_c, identity, if_(fits_plane, std::move(within_plane), std::move(within_cube)));
    });

}  // namespace cubex::detail::blocks
