// Segments that are given by offsets, as the rows of a CSR matrix are. Segment s lies between the cuts s and s + 1.
#pragma once
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::detail::blocks::segments {

inline constexpr int units = 256;
inline constexpr auto unit = cast<u32>(unit_pos);

// Indices have 32 bits, and run on a little past the end.
constexpr auto expects_room(auto count, auto body) { return expects(count < 0xFFFF'0000_c, body); }

// Two searches at once by a whole cube, of which `ways` units probe in each round. Each lane gives the first index from
// `first` to `last` for which `holds(lane, index)` is false. Even if that is not monotonic, it ends in as few rounds.
template <int ways>
inline constexpr auto search_together = fn<"search_together">([](auto first, auto last, auto holds) {
    using Pair = Line<u32, 2>;
    Let<"step", Pair> step;
    Let<"probe", Pair> probe;
    Let<"votes", u32> votes;
    Var<"low", Pair> low;
    Var<"high", Pair> high;
    auto vote = [=](auto lane) {
        return cast<u32>(unit < lit<ways> && step[lane] != 0_c && probe[lane] < high[lane] && holds(lane, probe[lane]));
    };
    return block(
        var(low = first, high = last),
        while_(assume_uniform(any(low < high)),
            step = div_ceil(high - low, lit<ways>),
            probe = low + (unit + 1_c) * step - 1_c,
            votes = cube_sum(vote(0_c) | vote(1_c) << 16_c),
            low += line(votes & 0xFFFF_c, votes >> 16_c) * step,
            high = select(step == 0_c, high, min(high, low + step - 1_c))),
        assume_uniform(low));
});

template <class Index> struct Offsets {
    static_assert(Int<Index> && sizeof(Index) >= 4, "cubex: offsets are integers of 32 or 64 bits");
    using Parameter = In<"offsets", Index>;
    static constexpr Parameter offsets{};
    static constexpr auto cuts = cast<u32>(offsets.len());

    // A negative one is past any end.
    static constexpr auto given(auto j) { return bit_cast<Bits<Index>>(offsets.unchecked(j)); }
    static constexpr auto cut(auto j, auto count) { return cast<u32>(min(given(j), cast<Bits<Index>>(count))); }

    // With `whole`, the segments must also cover all the elements.
    template <bool whole>
    static constexpr auto is_sound = fn<"is_sound">([](auto j, auto count) {
        auto all = cast<Bits<Index>>(count);
        auto covers = (j != 0_c || given(j) == 0_c) && (j + 1_c != cuts || given(j) == all);
        return given(max(j, 1_c) - 1_c) <= given(j) && given(j) <= all && (lit<!whole> || covers);
    });
    template <bool whole>
    static constexpr auto check = fn<"check_offsets">([](auto j, auto count) {
        if constexpr (whole) {
            return assert_<"offsets must rise from 0 to the {} elements, but offsets[{}] is {}">(
                is_sound<true>(j, count), count, j, offsets[j]);
        } else {
            return assert_<"offsets must rise within the {} elements, but offsets[{}] is {}">(
                is_sound<false>(j, count), count, j, offsets[j]);
        }
    });

    // The elements and the cuts, in order, are one list that cubes share evenly, however long some segments are and
    // however many are empty (Merrill and Garland, 2016). This gives the cuts before each end of a cube's part of it.
    static constexpr auto cuts_before = fn<"cuts_before">([](auto ends, auto count) {
        return search_together<units>(fill<Line<u32, 2>>(0_c), fill<2>(cuts),
            fn([=](auto lane, auto j) { return cut(j, count) + j < ends[lane]; }));
    });
};

}  // namespace cubex::detail::blocks::segments
