// The reduction of a simple layout. A unit loads pieces of several elements, and keeps a total for each lane. The lanes
// run along the innermost reduced axis, or with `by_lane` along the innermost kept one.
#pragma once
#include <cubex/kernels/common/unaligned.hpp>
#include <cubex/kernels/reduce/problem.hpp>

namespace cubex::detail::blocks {

// With `vectorised` a piece is neighbouring elements, at any alignment. Without, its lanes are spread over their axis,
// so that the scalar loads of neighbouring units are coalesced.
template <class P, bool vectorised> constexpr auto reduce_pieces() {
    constexpr auto body = [] {
        constexpr int lanes = P::lanes;
        constexpr int pieces = P::pieces;
        using Offsets = Line<usize, pieces>;
        Let<"group", usize> group;
        Let<"part", usize> part;
        Let<"team", u32> team;
        Let<"member", u32> member;
        Let<"slot", usize> slot;  // a result, or with `by_lane` a piece of them
        Let<"at", Coordinates> at;
        Let<"column", usize> column;  // the slot's first place on the innermost kept axis
        Let<"start", usize> start;
        Let<"end", usize> end;  // of this part, among the slot's pieces
        Let<"first", usize> first;
        Let<"piece", u32> piece;
        Let<"lane", u32> lane;
        Let<"turn", usize> turn;
        Let<"numbers", Offsets> numbers;
        Let<"run", Offsets> run;
        Let<"within", Offsets> within;  // that run
        Let<"offsets", Offsets> offsets;
        Let<"room", usize> room;  // on the lanes' axis, from the piece's first
        Let<"values", Line<typename P::T, lanes>> values;
        Let<"total", typename P::A> total;
        VarOf<"totals", local<typename P::A, lanes>> totals;

        auto by_lane = P::has(P::by_lane);
        auto memory = P::input.storage();
        auto columns = cast<usize>(P::kept[0_c]);
        auto length = cast<usize>(P::runs[0_c]);
        auto slots_in_row = select(by_lane, div_ceil(columns, lit<lanes>), columns);
        auto pieces_in_run = select(by_lane, length, div_ceil(length, lit<lanes>));
        auto slots = slots_in_row * P::kept[1_c] * P::kept[2_c];
        auto all = pieces_in_run * P::runs[1_c];
        auto span = turns_of(div_ceil(all, P::parts), P::bits + lit<log2_of<pieces>>) * lit<pieces> << P::bits;
        auto extent = [=](auto axis) { return select(axis == 2_c, slots_in_row, P::kept[2_c - axis]); };
        auto apart = select(lit<vectorised>, 1_c, select(by_lane, slots_in_row, pieces_in_run));
        auto offset_by = [=](auto strides, auto inner) {
            return inner * strides[0_c] + at[1_c] * strides[1_c] + at[0_c] * strides[2_c];
        };

        auto index = run[piece] * length + within[piece] + select(by_lane, 0_c, lane * apart);
        auto add_piece = block(
            room = select(first + (piece << P::bits) < end, select(by_lane, columns - column, length - within[piece]),
                0_c),
            unroll(lane, range(lit<lanes>),
                totals[lane] =
                    select(lane * apart < room, P::join(totals[lane], P::before(values[lane], index)), totals[lane])));
        auto add_pieces = [=] {
            if constexpr (vectorised) {
                using Loads = Unaligned<typename P::T, lanes, pieces>;
                Let<"packed", typename Loads::Packed> packed;
                return block(
                    packed = Loads::load(memory, offsets, P::has(P::aligned)),
                    unroll(piece, range(lit<pieces>), values = Loads::piece_of(packed, piece), add_piece));
            } else {
                VarOf<"held", local<Line<typename P::T, lanes>, pieces>> held;
                auto stride = apart * select(by_lane, P::gaps[0_c], P::runs[2_c]);
                auto element = memory.unchecked(min(offsets[piece] + lane * stride, memory.len() - 1_c));
                return block(
                    var(held),
                    unroll(piece, range(lit<pieces>), lane, range(lit<lanes>), held[piece][lane] = element),
                    unroll(piece, range(lit<pieces>), values = held[piece], add_piece));
            }
        };
        auto add_part = for_(first, range(part * span + member, end, lit<pieces> << P::bits),
            numbers = make_line<pieces>([=](auto nth) { return min(first + (nth << P::bits), end - 1_c); }),
            run = if_(P::runs[1_c] == 1_c, empty<Offsets>(), numbers / pieces_in_run),
            within = (numbers - run * pieces_in_run) * select(lit<vectorised> && !by_lane, lit<lanes>, 1_c),
            offsets = start + run * P::runs[3_c] + within * P::runs[2_c],
            add_pieces());

        // The totals pass through the first in turn, so that they stay in registers though the loop is not unrolled.
        auto own = column + turn * apart;
        auto result = (at[0_c] * P::kept[1_c] + at[1_c]) * columns + own;
        auto store_totals = for_(turn, range(select(by_lane, lit<lanes>, cast<usize>(1_c))),
            total = if_(P::bits == 0_c, totals[0_c], P::join_team(totals[0_c])),
            if_(member == 0_c && slot < slots && own < columns,
                if_(P::parts == 1_c,
                    P::finish(offset_by(P::spacing, own), total),
                    P::partials[result * P::parts + part] = total)),
            unroll(lane, range(lit<lanes - 1>), totals[lane] = totals[lane + 1_c]));

        auto suits = P::has(P::simple) && (lit<!vectorised> || P::has(P::dense));
        return when(suits, over_cubes(group, turns_of(slots, lit<log2_of<P::units>> - P::bits), part, P::parts,
            tuple(team, member) = P::role(),
            slot = (group << (lit<log2_of<P::units>> - P::bits)) + team,
            at = if_(slots == slots_in_row, make_line<8>([=](auto axis) { return select(axis == 2_c, slot, 0_c); }),
                coordinates<3>(slot, extent)),
            column = at[2_c] * select(lit<vectorised> && by_lane, lit<lanes>, 1_c),
            start = offset_by(P::gaps, column),
            // A team past the last slot takes an empty part, since it must reach the barriers of `join_team`.
            end = select(slot < slots, min(all, (part + 1_c) * span), 0_c),
            var(totals),
            unroll(lane, range(lit<lanes>), totals[lane] = typename P::Identity{}),
            add_part,
            if_(!by_lane, unroll(lane, range(1_c, lit<lanes>), totals[0_c] = P::join(totals[0_c], totals[lane]))),
            store_totals));
    };
    constexpr int bytes = P::lanes * sizeof(typename P::A);
    return kernel(cube<P::units>, resident<(bytes <= 32 ? 4 : bytes <= 64 ? 3 : 2)>, P::taking(body));
}

}  // namespace cubex::detail::blocks
