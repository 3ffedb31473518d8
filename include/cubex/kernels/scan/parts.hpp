// The kernels of reduce-then-scan. Rows are cut into parts, for three launches: the totals of the parts, a scan of
// those, and the scan itself. Rows that are left whole take only the last.
#pragma once
#include <cubex/kernels/scan/tiles.hpp>

namespace cubex::detail::blocks {

template <class Base, int rank, class IsExclusive, class... Extra> struct Parts {
    using T = typename Base::Element;
    using A = typename Base::A;
    template <int lanes> using Input = InTensor<"input", Line<T, lanes>, rank, in_place>;
    template <int lanes> using Output = OutTensor<"output", Line<typename Base::Result, lanes>, rank>;
    using Totals = typename Base::Totals;
    using OnlyTotals = Scalar<"only_totals", bool>;
    using Span = Scalar<"span", usize>;  // of a part

    static constexpr int units = Base::units;
    static constexpr auto join = Base::join;
    static constexpr auto neutral() { return Base::neutral(); }

    // The join of the sums of a team's earlier members.
    template <bool whole> static constexpr auto scan_team(auto sum, auto member, auto bits) {
        if constexpr (whole) {
            return cube_exclusive_scan(sum, neutral(), join);
        } else {
            return team_exclusive_scan(sum, neutral(), join, member, bits);
        }
    }

    // A team takes a part, a tile at a time. With the most items, a team is the whole cube.
    template <Tier tier, int items, int lanes = tier.lanes, bool whole = (items > Base::few_items)>
    static constexpr auto by_tiles() {
        return kernel(cube<units>, [](Input<lanes> input, Output<lanes> output, Totals totals, OnlyTotals only_totals,
                                       Span span, Extra... extra) {
            using Tiles = typename Base::template Tile<lanes, items>;
            Let<"group", usize> group;  // of rows
            Let<"part", usize> part;
            Let<"bits", u32> bits;  // a team has 2^bits units
            Let<"row", usize> row;
            Let<"at", Coordinates> at;
            Let<"turn", usize> turn;
            Let<"carry", A> carry;    // of the earlier tiles
            Let<"sum", A> sum;        // of this unit's items
            Let<"prefix", A> prefix;  // of everything before them
            VarOf<"tile", Tiles::declared> tile;
            VarOf<"carries", shared<A, (whole ? 1 : units)>> carries;

            auto columns = input.shape(last_axis<Input<lanes>>);
            auto team_size = select(lit<whole>, lit<log2_of<units>>, Base::team_for(columns));
            auto groups = div_ceil(rows_of(input), lit<units> >> team_size);
            auto unit = cast<u32>(unit_pos);
            auto team = unit >> bits;
            auto member = unit & ((1_c << bits) - 1_c);
            auto ends_team = member + 1_c == 1_c << bits;
            auto own = unit * lit<items + 1>;
            auto base = (unit - member) * lit<items + 1>;
            auto place = row * cube_count_y + part;
            auto length = min(span, columns - part * span);
            auto done = turn * lit<items> << bits;
            auto count = cast<u32>(select(row < rows_of(input), min(length - done, lit<items> << bits), 0_c));
            auto start = [=](auto x) { return row_start(x, at) + (part * span + done) / lit<lanes> * step_of(x); };

            auto body = over_cubes(group, groups, part, div_ceil(columns, span),
                bits = team_size,
                row = team_number<units>(group, bits),
                at = coordinates<rank - 1>(row, shape_of(input)),
                var(tile, carries),
                if_(ends_team, carries.unchecked(team) = if_(only_totals || part == 0_c, neutral(), totals[place])),
                for_(turn, range(turns_of(length, bits + lit<log2_of<items>>)),
                    Tiles::load(tile, base, input, start(input), count, member, bits, extra...),
                    sync_cube,  // a unit reads items and a carry that others wrote
                    carry = carries.unchecked(team),
                    sum = Tiles::total(tile, own),
                    prefix = join(carry, scan_team<whole>(sum, member, bits)),
                    if_(!only_totals, Tiles::scan(tile, own, prefix, IsExclusive{}(extra...))),
                    sync_cube,  // all have read the carry before it changes, and a unit stores what others scanned
                    if_(ends_team, carries.unchecked(team) = join(prefix, sum)),
                    if_(!only_totals, Tiles::store(tile, base, output, start(output), count, member, bits, extra...))),
                if_(only_totals && ends_team, totals[place] = carries.unchecked(team)));
            auto fills_tiles = lit<!whole> || columns > lit<units * items * 3 / 4>;
            return when_in<tier>(lit<units * items>, when(fills_tiles, body), input, output);
        });
    }

    // For rows that lie side by side, where accesses are coalesced if each unit scans a part by itself. It has `deep`
    // loads of the part in flight. Rows too short for that are taken whole, and `wide` at a time.
    template <Tier tier, int wide, int deep> static constexpr auto by_units() {
        return kernel(cube<units>, [](InTensor<"input", T, rank, in_place> input,
                                       OutTensor<"output", typename Base::Result, rank> output, Totals totals,
                                       OnlyTotals only_totals, Span span, Extra... extra) {
            Let<"group", usize> group;
            Let<"w", u32> w;
            Let<"i", u32> i;
            Let<"at", Coordinates> at;
            Let<"first", usize> first;
            Let<"before", A> before;
            Let<"result", typename Base::Result> result;
            Var<"offset", usize> offset;
            VarOf<"from", local<usize, wide>> from;
            VarOf<"to", local<usize, wide>> to;
            VarOf<"lengths", local<usize, wide>> lengths;
            VarOf<"sums", local<A, wide>> sums;
            VarOf<"held", local<T, wide, deep>> held;

            auto columns = input.shape(lit<rank - 1>);
            auto parts = select(lit<(wide > 1)>, 1_c, div_ceil(columns, span));
            auto all = rows_of(input) * parts;
            auto number = (group * lit<wide> + w) * lit<units> + unit_pos;
            auto part = select(lit<(wide > 1)>, 0_c, number / rows_of(input));
            auto row = number - part * rows_of(input);
            auto is_inside = [=] { return i < lengths[w] - min(first, lengths[w]); };
            auto each_row = [=](auto... statements) { return unroll(w, range(lit<wide>), statements...); };
            // With a running offset a compiler has no addresses to hoist out of the loop, where each costs registers.
            auto each_item = [=](auto x, auto starts, auto... statements) {
                return each_row(
                    var(offset = starts[w] + first * step_of(x)),
                    unroll(i, range(lit<deep>), statements...));
            };
            // Past its end a lone row reads its last element again, which needs no branch.
            auto load = block(
                held(w, i) = if_(lit<wide == 1> || is_inside(), input.storage().unchecked(offset), empty<T>()),
                offset = min(offset + step_of(input), from[w] + (lengths[w] - 1_c) * step_of(input)));

            auto body = over_cubes(group, div_ceil(all, lit<wide * units>),
                var(from, to, lengths, sums, held),
                each_row(
                    at = coordinates<rank - 1>(row, shape_of(input)),
                    from[w] = row_start(input, at) + part * span * step_of(input),
                    to[w] = row_start(output, at) + part * span * step_of(output),
                    lengths[w] = select(number < all, min(span, columns - part * span), 0_c),
                    sums[w] = if_(only_totals || part == 0_c || number >= all, neutral(), totals[row * parts + part])),
                // What lies past the end reaches only the total of the last part, which nothing needs.
                for_(first, range(0_c, lengths[0_c], lit<deep>),
                    each_item(input, from, load),
                    each_item(output, to,
                        before = sums[w],
                        sums[w] = join(before, Base::term(held(w, i), extra...)),
                        result = Base::result(select(IsExclusive{}(extra...), before, sums[w]), extra...),
                        if_(is_inside() & (lit<(wide > 1)> || !only_totals),
                            output.storage().unchecked(offset) = result),
                        offset += step_of(output))),
                each_row(if_(lit<wide == 1> && only_totals && number < all, totals[row * parts + part] = sums[w])));
            auto suits = lit<wide == 1> || (span >= columns && columns < lit<6 * deep>);
            auto fits = has_few_axes(input) && has_room(input, step_of(input) + lit<wide * units>);
            return unless_general<tier>(fits, when(suits, body));
        });
    }
};

}  // namespace cubex::detail::blocks
