// Decoupled look-back (Merrill and Garland, 2016), in a fixed order. A row's tiles form groups of one for each unit of
// a plane, and as many groups form a window. Each tile publishes its aggregate, the last of a group the group's, and
// the last of a window its inclusive prefix. A tile joins the prefix of the window before its own, the groups since and
// the tiles since, however far other tiles have got, so the order of the sums is the same on every run.
#pragma once
#include <cubex/kernels/scan/tiles.hpp>

namespace cubex::detail::blocks {

// The inclusive scan of a plane.
inline constexpr auto scan_in_plane = fn<"scan_in_plane">([](auto x, auto join) {
    Let<"round", u32> round;
    Var<"total", decltype(x)> total;
    auto reach = 1_c << round;
    return block(
        var(total = x),
        unroll(round, range(7_c),
            if_(reach < plane_dim,
                total = select(unit_pos_plane >= reach, join(plane_shuffle_up(total, reach), total), total))),
        total);
});

template <class Base> struct LookBack {
    using A = typename Base::A;
    // The first word is the caller's. The tiles' aggregates follow it, and then the groups', and the windows' prefixes
    // run back from the end.
    using Status = Out<"status", u64>;
    static constexpr auto words_for(auto tiles) { return 2_c * tiles + 2_c; }

    // A status word holds a value and its flags. One relaxed atomic moves both, so no fence is needed.
    static constexpr auto ready = 0x1'0000'0000_c;
    static constexpr auto timed_out = 0x2'0000'0000_c;
    static constexpr auto word_of(auto value) { return cast<u64>(bit_cast<Bits<A>>(std::move(value))) | ready; }
    static constexpr auto value_of(auto word) { return bit_cast<A>(cast<Bits<A>>(std::move(word))); }

    // A tile's `number` counts through all rows.
    static constexpr auto aggregate_word(auto status, auto number) { return status[number + 1_c]; }

    // A unit polls a word until it is set: at most `patience` times, unless that is 0. This gives the join of the
    // plane's words, and whether one was not ready.
    static constexpr auto gather = fn<"gather">([](auto status, auto place, auto first, auto patience) {
        Var<"word", u64> word;
        Var<"polls", u32> polls;
        return block(
            var(word = first, polls = 1_c),
            while_(word == 0_c && (patience == 0_c || polls < patience),
                word = atomic_load(status[place]),
                polls += 1_c),
            tuple(plane_broadcast(scan_in_plane(value_of(word), Base::join), plane_dim - 1_c),
                plane_any((word & ready) == 0_c)));
    });

    // One plane runs this, for a tile whose row has `index` tiles before it. It gives a word of their join, or else
    // `timed_out`. A tile in which another row begins is not `whole`, and ends no group.
    static constexpr auto look_back = fn<"look_back">([](auto status, auto number, auto index, auto aggregate,
                                                          auto whole, auto patience) {
        Let<"near", u64> near;
        Let<"far", u64> far;
        Let<"in_group", A> in_group;
        Let<"earlier", A> earlier;
        Let<"missed_near", bool> missed_near;
        Let<"missed_far", bool> missed_far;
        auto radix = cast<u32>(plane_dim);
        auto lane = cast<u32>(unit_pos_plane);
        auto tiles_before = index % radix;
        auto groups_before = index / radix % radix;
        auto group_place = [=](auto last) { return status.len() / 2_c + last / radix; };
        auto window_place = [=](auto last) { return status.len() - 1_c - last / (radix * radix); };
        auto near_place = number - tiles_before + lane + 1_c;
        // Unit 0 takes the last window, and each later unit a group of this one.
        auto far_tile = number - tiles_before - (groups_before - lane) * radix - 1_c;
        auto far_place = select(lane == 0_c, window_place(far_tile), group_place(far_tile));
        auto poll = [=](auto place, auto is_wanted) {
            return if_(is_wanted, atomic_load(status[place]), word_of(Base::neutral()));
        };
        auto unless = [=](auto missed, auto value) { return select(missed, timed_out, word_of(std::move(value))); };
        auto ends_group = whole && lane == 0_c && tiles_before + 1_c == radix;
        return block(
            near = poll(near_place, lane < tiles_before),
            far = poll(far_place, lane <= groups_before && (lane > 0_c || index >= radix * radix)),
            tuple(in_group, missed_near) = gather(status, near_place, near, patience),
            // Publishing comes before waiting, so that the groups of a window do not wait in a chain.
            if_(ends_group && radix > 1_c,
                atomic_store(status[group_place(number)], unless(missed_near, Base::join(in_group, aggregate)))),
            tuple(earlier, missed_far) = gather(status, far_place, far, patience),
            if_(ends_group && groups_before + 1_c == radix,
                atomic_store(status[window_place(number)],
                    unless(missed_near || missed_far, Base::join(earlier, Base::join(in_group, aggregate))))),
            // With planes of one unit, a row's first tile is a window too.
            if_(radix == 1_c && !whole, atomic_store(status[window_place(number)], word_of(aggregate))),
            unless(missed_near || missed_far, Base::join(earlier, in_group)));
    });
};

}  // namespace cubex::detail::blocks
