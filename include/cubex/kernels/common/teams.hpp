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
inline constexpr auto role_of = fn([](auto unit, auto bits, auto across) {
    auto gap = lit<log2_of<units>> - bits;
    return tuple(select(across, unit & ((1_c << gap) - 1_c), unit >> bits),
        select(across, unit >> gap, unit & ((1_c << bits) - 1_c)));
});

// With teams of neighbours, the number of this unit's team, counting on through the cubes before this one.
template <int units> constexpr auto team_number(auto cube, auto bits) {
    return (cube << (lit<log2_of<units>> - bits)) + (unit_pos >> bits);
}

inline constexpr auto unit_pos_cluster = cast<u32>(cube_pos_cluster * cube_dim + unit_pos);

// Joins the values of the units of a plane whose positions differ only in bits `low` up to `high`.
inline constexpr auto butterfly = fn([](auto total, auto join, auto low, auto high) {
    return for_(range(low, high), [=](auto bit) { return total = join(total, plane_shuffle_xor(total, 1_c << bit)); });
});

// Joins the values of a team of 2^bits units, 2^gap apart, in a fixed order, and gives each member the result. The join
// must commute. A team may span a cluster, all of whose units must come here.
template <int units>
inline constexpr auto team_reduce = fn([](auto x, auto join, auto gap, auto bits) {
    auto plane_bits = select(count_ones(plane_dim) == 1_c, trailing_zeros(plane_dim), 0_c);
    auto unit = unit_pos_cluster;
    return let(var(x), min(max(plane_bits, gap), gap + bits), [=](auto total, auto reach) {
        // After the first round, 2^(reach - gap) members hold each part. They share out the other parts between them.
        auto slot = [=](auto of) { return (of >> reach << gap) + (of & ((1_c << gap) - 1_c)); };
        auto sharers = min(reach - gap, gap + bits - reach);
        auto leader = unit & ~(((1_c << bits) - 1_c) << gap);
        auto across_planes = let(shared<element_t<decltype(x)>, units>, [=](auto parts) {
            auto part = fn([=](auto turn) {
                auto holder = leader + (((turn << sharers) + (unit >> gap & ((1_c << sharers) - 1_c))) << reach);
                return shared_of(parts, holder / lit<units> % cluster_dim).unchecked(slot(holder % lit<units>));
            });
            return block(
                if_((unit & ((1_c << reach) - 1_c)) >> gap == 0_c, parts.unchecked(slot(unit % lit<units>)) = total),
                sync_cluster,
                total = part(0_c),
                for_(range(1_c, 1_c << (gap + bits - reach - sharers)),
                    [=](auto turn) { return total = join(total, part(turn)); }),
                butterfly(ref(total), join, gap, gap + sharers),
                sync_cluster);
        });
        return block(butterfly(ref(total), join, gap, reach), if_(reach < gap + bits, across_planes), total);
    });
});

// The join of the values of the earlier members of a team of neighbours, in their order. The whole cube must come here.
inline constexpr auto team_exclusive_scan = fn([](auto x, auto identity, auto join, auto member, auto bits) {
    auto within_plane = let(var(x), [=](auto total) {
        auto doubling = for_(range(bits), [=](auto bit) {
            return total = select(member >> bit != 0_c, join(plane_shuffle_up(total, 1_c << bit), total), total);
        });
        return block(doubling, plane_shuffle_up(total, 1_c));
    });
    auto in_segments =
        fn([=](auto a, auto b) { return tuple(a[0_c] | b[0_c], select(b[0_c], b[1_c], join(a[1_c], b[1_c]))); });
    return select(member == 0_c,
        identity,
        if_((plane_dim & ((1_c << bits) - 1_c)) == 0_c,
            std::move(within_plane),
            cube_exclusive_scan(tuple(member == 0_c, x), tuple(lit<false>, identity), in_segments)[1_c]));
});

}  // namespace cubex::detail::blocks
