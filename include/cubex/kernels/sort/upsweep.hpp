// The first half of a pass of a radix sort, which finds where each tile's keys of each digit go.
#pragma once
#include <cubex/kernels/sort/radix.hpp>

namespace cubex::detail::blocks {

template <class R, class... Extra> struct Upsweep {
    static constexpr int digits = R::digits;

    // A histogram of digits for each group, and for each tile that of the tiles before it in its group.
    static constexpr auto count() {
        return kernel(cube<digits>, [](typename R::Keys keys, Out<"in_group", u32> in_group, Out<"groups", u32> groups,
                                        typename R::Shift shift, typename R::Full full, typename R::Each each,
                                        Extra... extra) {
            constexpr int batch = 8;  // loads in flight
            Let<"group", usize> group;
            Let<"tile", usize> tile;
            Let<"first", u32> first;
            Let<"i", u32> i;
            VarOf<"counts", shared<u32, digits>> counts;
            VarOf<"held", local<typename R::Element, R::full_items>> held;
            auto tiles = R::tiles_of(keys, full, each);
            auto bits = R::group_bits(tiles);
            auto begin = R::begin_of(tile, full, each);
            auto length = R::length_of(begin, each, keys);
            auto index = first + i * lit<digits> + unit_pos;
            auto record = block(
                in_group[tile * lit<digits> + unit_pos] = counts[unit_pos],
                sync_cube);  // each count is read before this tile adds to it
            auto add = [=] { return atomic_add(counts[R::digit_of(held[i], shift, extra...)], 1_c); };
            auto count_short = block(
                record,
                for_(first, range(0_c, length, lit<batch * digits>),
                    unroll(i, range(lit<batch>), held[i] = keys.unchecked(begin + min(index, length - 1_c))),
                    unroll(i, range(lit<batch>), if_(index < length, add()))));
            auto count_full = block(
                R::load_full(held, keys, tile * lit<digits * R::full_items> + unit_pos, lit<digits>),
                record,
                unroll(i, range(lit<R::full_items>), add()));
            return over_cubes(group, groups.len() / lit<digits>,
                var(counts),
                counts[unit_pos] = 0_c,
                for_(tile, range(group << bits, min((group + 1_c) << bits, tiles)),
                    var(held),
                    if_(lit<R::matches> && tile < full, count_full, count_short),
                    sync_cube),  // and is complete before it is read again
                groups[group * lit<digits> + unit_pos] = counts[unit_pos]);
        });
    }
};

// A cube for each digit turns the groups' counts into their exclusive prefix sum, and finds their total.
template <int digits, int most_groups> constexpr auto scan_groups() {
    return kernel(cube<256>, [](Out<"groups", u32> groups, Out<"totals", u32> totals) {
        constexpr int each = most_groups / 256;
        Let<"digit", usize> digit;
        Let<"counts", Line<u32, each>> counts;
        Let<"i", u32> i;
        Var<"sum", u32> sum;
        auto count_of = [=](auto item) { return groups[(unit_pos * lit<each> + item) * lit<digits> + digit]; };
        return over_cubes(digit, lit<digits>,
            counts = make_line<each>(count_of),
            var(sum = cube_exclusive_sum(lane_sum(counts))),
            unroll(i, range(lit<each>),
                count_of(i) = sum,
                sum += counts[i]),
            if_(unit_pos == 255_c, totals[digit] = sum));
    });
}

}  // namespace cubex::detail::blocks
