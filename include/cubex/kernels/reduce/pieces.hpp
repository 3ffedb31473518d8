// The reduction of a simple layout. A unit loads pieces of several elements, and keeps a total for each lane. The lanes
// run along the innermost reduced axis, or with `by_lane` along the innermost kept one.
#pragma once
#include <cubex/kernels/common/unaligned.hpp>
#include <cubex/kernels/reduce/problem.hpp>

namespace cubex::detail::blocks {

// With `vectorised` a piece is neighbouring elements, at any alignment. Without, its lanes are spread over their axis,
// so that the scalar loads of neighbouring units are coalesced.
template <class P, bool vectorised> struct ReducePieces {
    static constexpr int lanes = P::lanes;
    static constexpr int pieces = P::pieces;
    using Piece = Line<typename P::T, lanes>;
    using Offsets = Line<usize, pieces>;

    // A team takes a slot, which is a result, or with `by_lane` a piece of them.
    static constexpr Let<"part", usize> part{};
    static constexpr Let<"member", u32> member{};
    static constexpr Let<"at", Coordinates> at{};
    static constexpr Let<"column", usize> column{};  // the slot's first place on the innermost kept axis
    static constexpr Let<"start", usize> start{};    // and in storage
    static constexpr Var<"begin", usize> begin{};    // this unit's next piece, among the slot's
    static constexpr Let<"end", usize> end{};        // of this part
    static constexpr Let<"piece", u32> piece{};
    static constexpr Let<"lane", u32> lane{};
    static constexpr Let<"lane_bits", u32> lane_bits{};  // of a member's number, which choose the lane that it finishes
    static constexpr VarOf<"held", local<Piece, pieces>> held{};
    static constexpr VarOf<"totals", local<typename P::A, lanes>> totals{};

    static constexpr auto by_lane = P::has(P::by_lane);
    static constexpr auto memory = P::input.storage();
    static constexpr auto columns = cast<usize>(P::kept[0_c] * P::fold);
    static constexpr auto length = cast<usize>(P::runs[0_c]);
    static constexpr auto slots_in_row = select(by_lane, div_ceil(columns, lit<lanes>), columns);
    static constexpr auto pieces_in_run = select(by_lane, length, div_ceil(length, lit<lanes>));
    static constexpr auto apart = select(lit<vectorised>, 1_c, select(by_lane, slots_in_row, pieces_in_run));  // lanes
    static constexpr auto is_lone = by_lane && P::bits == 0_c;
    static constexpr auto own_lane = member & ((1_c << lane_bits) - 1_c);

    static constexpr auto offset_by(auto strides, auto inner) {
        return inner * strides[0_c] + at[1_c] * strides[1_c] + at[0_c] * strides[2_c];
    }

    // Most of an aligned run needs no masks and no shifts.
    static constexpr auto add_whole_lines() {
        if constexpr (vectorised) {
            Let<"step", usize> step;  // in lines, between a unit's pieces
            Let<"number", usize> number;
            Var<"place", usize> place;
            auto lines = as_lines<lanes>(memory);
            auto pitch = select(by_lane, P::runs[2_c] / lit<lanes>, 1_c);
            auto whole_end = select(by_lane, end, min(end, length / lit<lanes>));
            auto last = lit<pieces - 1>;
            auto index = select(by_lane, number, number * lit<lanes> + lane);
            auto add_turns = block(
                step = cast<usize>(pitch << P::bits),
                var(held, place = start / lit<lanes> + begin * pitch),
                while_(begin + (last << P::bits) < whole_end && place + last * step < lines.len(),
                    unroll(piece, range(lit<pieces>), held[piece] = lines.unchecked(place + piece * step)),
                    unroll(piece, range(lit<pieces>),
                        number = begin + (piece << P::bits),
                        unroll(lane, range(lit<lanes>),
                            totals[lane] = P::join(totals[lane], P::before(held[piece][lane], index)))),
                    place += lit<pieces> * step,
                    begin += lit<pieces> << P::bits));
            return if_(P::has(P::aligned) && P::runs[1_c] == 1_c, add_turns);
        } else {
            return block();
        }
    }

    // Loads the pieces at these offsets, and runs `statement` with each as `values`.
    static constexpr auto each_piece(auto offsets, auto values, auto statement) {
        if constexpr (vectorised) {
            using Loads = Unaligned<typename P::T, lanes, pieces>;
            Let<"packed", typename Loads::Packed> packed;
            return block(
                packed = Loads::load(memory, offsets, P::has(P::aligned)),
                unroll(piece, range(lit<pieces>), values = Loads::piece_of(packed, piece), statement));
        } else {
            auto stride = apart * select(by_lane, P::gaps[0_c], P::runs[2_c]);
            auto element = memory.unchecked(min(offsets[piece] + lane * stride, memory.len() - 1_c));
            return block(
                var(held),
                unroll(piece, range(lit<pieces>), lane, range(lit<lanes>), held[piece][lane] = element),
                unroll(piece, range(lit<pieces>), values = held[piece], statement));
        }
    }

    static constexpr auto add_rest() {
        Let<"first", usize> first;
        Let<"numbers", Offsets> numbers;
        Let<"run", Offsets> run;
        Let<"within", Offsets> within;  // that run
        Let<"offsets", Offsets> offsets;
        Let<"values", Piece> values;
        Let<"room", usize> room;  // on the lanes' axis, from the piece's first
        auto index = run[piece] * length + within[piece] + select(by_lane, 0_c, lane * apart);
        // Folded, the last row may be short.
        auto in_row = select(P::has(P::folded), saturating_sub(memory.len(), offsets[piece]), columns - column);
        auto add_piece = block(
            room = select(first + (piece << P::bits) < end, select(by_lane, in_row, length - within[piece]), 0_c),
            unroll(lane, range(lit<lanes>),
                totals[lane] =
                    select(lane * apart < room, P::join(totals[lane], P::before(values[lane], index)), totals[lane])));
        return for_(first, range(begin, end, lit<pieces> << P::bits),
            numbers = make_line<pieces>([=](auto nth) { return min(first + (nth << P::bits), end - 1_c); }),
            run = if_(P::runs[1_c] == 1_c, empty<Offsets>(), numbers / pieces_in_run),
            within = (numbers - run * pieces_in_run) * select(lit<vectorised> && !by_lane, lit<lanes>, 1_c),
            offsets = start + run * P::runs[3_c] + within * P::runs[2_c],
            each_piece(offsets, values, add_piece));
    }

    // With `by_lane` a team has one unit, or at least `lanes`. Then its members each take one lane from the others.
    static constexpr auto join_totals() {
        VarOf<"exchanged", shared<typename P::A, lanes, P::units>> exchanged;
        auto giver = unit_pos + (lane << P::gap) - (own_lane << P::gap);
        auto exchange = block(
            var(exchanged),
            unroll(lane, range(lit<lanes>), exchanged.unchecked(lane, unit_pos) = totals[lane]),
            sync_cube,  // a unit reads what other units wrote
            unroll(lane, range(lit<lanes>), totals[lane] = exchanged.unchecked(own_lane, giver)),
            sync_cube);  // `team_reduce` may take the same memory
        return block(
            if_(lane_bits != 0_c, exchange),
            unroll(lane, range(1_c, lit<lanes>), totals[0_c] = P::join(totals[0_c], totals[lane])),
            totals[0_c] = team_reduce<P::units>(totals[0_c], P::join, P::gap + lane_bits, P::bits - lane_bits));
    }

    // A lone unit's totals pass through the first in turn, so they stay in registers though this is not unrolled.
    static constexpr auto store_totals() {
        Let<"own", usize> own;  // place on the innermost kept axis
        Let<"total", typename P::A> total;
        Var<"next", usize> next;
        auto result = select(P::has(P::folded), own % P::kept[0_c] * lit<lanes> + own / P::kept[0_c],
            (at[0_c] * P::kept[1_c] + at[1_c]) * columns + own);
        return block(
            var(next = column + own_lane * apart),
            while_(next < min(columns, column + select(is_lone, lit<lanes>, own_lane + 1_c) * apart),
                own = next,
                total = totals[0_c],
                if_(P::parts * P::fold == 1_c,
                    P::finish(offset_by(P::spacing, own), total),
                    P::partials[result * P::parts + part] = total),
                unroll(lane, range(lit<lanes - 1>), totals[lane] = totals[lane + 1_c]),
                next += apart));
    }

    constexpr auto operator()() const {
        Let<"group", usize> group;
        Let<"team", u32> team;
        Let<"slot", usize> slot;
        auto slots = slots_in_row * P::kept[1_c] * P::kept[2_c];
        auto extent = [=](auto axis) { return select(axis == 2_c, slots_in_row, P::kept[2_c - axis]); };
        auto in_one_row = [=](auto axis) { return select(axis == 2_c, slot, 0_c); };
        auto body = over_cubes(group, turns_of(slots, lit<log2_of<P::units>> - P::bits), part, P::parts,
            tuple(team, member) = P::role(),
            slot = (group << (lit<log2_of<P::units>> - P::bits)) + team,
            at = if_(slots == slots_in_row, make_line<8>(in_one_row), coordinates<3>(slot, extent)),
            column = at[2_c] * select(lit<vectorised> && by_lane, lit<lanes>, 1_c),
            start = offset_by(P::gaps, column),
            // A team past the last slot takes an empty part, since it must reach the barriers of `team_reduce`.
            end = select(slot < slots, min(pieces_in_run * P::runs[1_c], (part + 1_c) * P::span), 0_c),
            var(totals, begin = part * P::span + member),
            unroll(lane, range(lit<lanes>), totals[lane] = typename P::Identity{}),
            add_whole_lines(),
            add_rest(),
            lane_bits = select(by_lane && !is_lone, cast<u32>(lit<log2_of<lanes>>), 0_c),
            if_(!is_lone, join_totals()),
            if_((member >> lane_bits) == 0_c && slot < slots, store_totals()));
        return when(P::has(P::simple) && (lit<!vectorised> || P::has(P::dense)), body);
    }
};

template <class P, bool vectorised> constexpr auto reduce_pieces() {
    constexpr int cubes = P::lanes * sizeof(typename P::A) <= 32 ? 4 : 3;
    return kernel(cube<P::units>, resident<cubes>, P::taking(ReducePieces<P, vectorised>{}));
}

}  // namespace cubex::detail::blocks
