// The kernel in which a team takes a whole row, in two passes: one for the statistic, and one that maps the row with
// it. It keeps as much of the row in registers as it can, and reads the rest again from its end, which is likeliest to
// be still in the L2 cache.
#pragma once
#include <cubex/kernels/addressing.hpp>
#include <cubex/kernels/common/teams.hpp>
#include <cubex/kernels/common/unaligned.hpp>

namespace cubex::detail::blocks {

struct RowTiling {
    int width = 16;     // of the lines that the fns see
    int held = 2;       // such lines in a unit
    int kept = 0;       // of those, how many keep the start of a long row while the rest passes through the others
    int units = 256;    // in a cube
    int cubes = 1;      // in a cluster
    int resident = 1;   // cubes that must fit on an SM, which caps the registers of a unit
    int shortest = 0;   // the length of the shortest row that it is for
    bool once = false;  // whether it is only for rows that a team can hold
    int largest_team = units * cubes;
    bool whole = false;   // whether a team is always that large
    bool ragged = false;  // whether rows may be unaligned, and so begin and end within a piece
    bool shifts = false;  // whether it then loads vectors in whole lines, which it shifts
    bool across = false;  // whether neighbouring units take neighbouring rows, for rows that lie side by side
};

// `Summarise` of what `load_spread` gave, with zeros in the lanes that are not valid. A load past the end gives those
// already unless the step is 0, which only that of scalars can be.
template <int lanes, class Summarise>
inline constexpr auto summary = fn<"summary">([](auto x, auto valid, auto... extra) {
    return Summarise{}(select(valid | lit<(lanes > 1)>, x, 0_c), valid, extra...);
});

template <class... Extra> inline constexpr bool has_vectors = (requires { Extra{}.rank(); } || ...);
// Scalar loads of a narrow vector cost more than shifts do.
template <class T, class... Extra> inline constexpr bool shifts_vectors = sizeof(T) < 4 && has_vectors<Extra...>;

// To peel the edges off ragged rows, those of both tensors must be misaligned alike.
template <int lanes> constexpr auto can_peel(auto input, auto output) {
    auto last = last_axis<decltype(input)>;
    auto out_of_step = sum_over<rank_of<decltype(input)> - 1>([=](auto axis) {
        return (input.stride(axis) - output.stride(axis)) % lit<lanes>;
    });
    return input.stride(last) == 1_c && output.stride(last) == 1_c && out_of_step == 0_c &&
           input.shape(last) >= lit<2 * lanes>;
}

// It counts in pieces of `lanes` elements, each of which is one load or store.
template <class T, int lanes, RowTiling tiling, class Identity, class Join, class Summarise, class Finish>
struct RowTeam {
    static constexpr int width = tiling.width;
    static constexpr int pieces = width / lanes;
    static constexpr int units = tiling.units * tiling.cubes;
    // Narrow floats stay packed, two to a register.
    using Held = std::conditional_t<(lanes > 1 && sizeof(T) == 2), Line<u32, width / 2>, Line<T, width>>;

    static constexpr Let<"bits", u32> bits{};        // a team has 2^bits units
    static constexpr Let<"at", Coordinates> at{};    // of its row
    static constexpr Let<"head", usize> head{};      // the elements before the row's first whole piece
    static constexpr Let<"length", usize> length{};  // its whole pieces
    static constexpr Let<"turn", usize> turn{};      // a turn takes as much of the row as the team holds
    static constexpr Let<"begin", usize> begin{};    // the turn's first piece
    static constexpr Let<"count", u32> count{};      // its pieces
    static constexpr Let<"least", u32> least{};      // the first slot that it uses
    static constexpr Let<"slot", u32> slot{};        // in `held`
    static constexpr Let<"edges", Line<Widened<T>, 2>> edges{};
    static constexpr Var<"statistic", Identity> statistic{};
    static constexpr VarOf<"held", local<Held, tiling.held>> held{};

    // The members of a team are 2^gap apart, and the other bits of a unit's position give its team.
    static constexpr auto gap = select(lit<tiling.across>, lit<log2_of<tiling.units>> - bits, 0_c);
    static constexpr auto member = unit_pos_cluster >> gap & ((1_c << bits) - 1_c);
    static constexpr auto team =
        select(lit<tiling.across>, unit_pos_cluster & ((1_c << gap) - 1_c), unit_pos_cluster >> bits);

    static constexpr auto columns_of(auto x) { return x.shape(last_axis<decltype(x)>); }
    // The pieces that a team holds in that many slots, and this unit's first piece in `slot`.
    static constexpr auto reach(auto slots) { return slots * lit<pieces> << bits; }
    static constexpr auto first() { return reach(slot) + member; }
    static constexpr auto values() { return cast<Widened<T>>(bit_cast<Line<T, width>>(held.unchecked(slot))); }

    // This turn's pieces of the row of `x`.
    static constexpr auto run(auto x) {
        if constexpr (tiling.ragged) {
            return run_of(as_lines<lanes>(x.storage()), (row_start(x, at) + head) / lit<lanes> + begin, count, 1_c);
        } else {
            return run_of(x, row_start(x, at) + begin * step_of(x), count, step_of(x));
        }
    }

    // The elements of a vector that match those in `slot`. For a ragged row they are not aligned.
    static constexpr auto at_slot = fn<"at_slot">([](auto vector) {
        using V = scalar_t<decltype(vector)>;
        auto lines_from = [=](auto from) {
            return load_spread<pieces>(run_of(as_lines<lanes>(vector), from, count, 1_c), first(), 1_c << bits);
        };
        if constexpr (!tiling.ragged) {
            return lines_from(begin);
        } else if constexpr (tiling.shifts && Numeric<V> && sizeof(V) == sizeof(T)) {
            using Loads = Unaligned<V, lanes, pieces>;
            Let<"low", typename Loads::Packed> low;
            Let<"high", typename Loads::Packed> high;
            return bit_cast<Line<V, width>>(block(
                low = bit_cast<typename Loads::Packed>(lines_from(begin)),
                if_(head == 0_c, low,
                    block(
                        high = bit_cast<typename Loads::Packed>(lines_from(begin + 1_c)),
                        Loads::all_shifted(low, high, head)))));
        } else {
            // As scalars, with one bounds check for each piece.
            using All = Line<V, width>;
            Let<"piece", u32> piece;
            Let<"from", usize> from;
            Let<"lane", u32> lane;
            Var<"loaded", All> loaded;
            auto load_piece = unroll(lane, range(lit<lanes>),
                loaded[piece * lit<lanes> + lane] = vector.slice(from, vector.len()).unchecked(lane));
            return block(
                var(loaded = empty<All>()),
                unroll(piece, range(lit<pieces>),
                    from = head + (begin + first()) * lit<lanes> + piece * (lit<lanes> << bits),
                    if_(from + lit<lanes> <= vector.len(), load_piece)),
                loaded);
        }
    });

    // The edges of a ragged row are peeled off: each of the first members takes one element before the first whole
    // piece, and one after the last. With `shifts` it may be a piece short, so that `at_slot` reads only whole lines.
    static constexpr auto find_pieces(auto input, auto exists) {
        auto skipped = select(lit<tiling.ragged>, (0_c - row_start(input, at)) % lit<lanes>, 0_c);
        auto peeled = select(lit<tiling.shifts> && skipped != 0_c, lit<lanes>, skipped);
        return tuple(head, length) = tuple(skipped, select(exists, (columns_of(input) - peeled) / lit<lanes>, 0_c));
    }
    static constexpr auto has_edges(auto input) { return length * lit<lanes> != columns_of(input); }
    static constexpr auto edge_columns() { return line(member, head + length * lit<lanes> + member); }
    static constexpr auto valid_edges(auto input) {
        return line(member < head, edge_columns()[1_c] < columns_of(input)) & (length != 0_c);
    }
    // An edge that is not valid lies out of bounds, so it reads as zero and ignores writes.
    static constexpr auto edge_offset(auto input, auto start, auto side) {
        return select(valid_edges(input)[side], start + edge_columns()[side], limits<usize>::max);
    }
    static constexpr auto edges_of(auto x, auto input, auto start) {
        return make_line<2>([=](auto side) { return as_scalars(x.storage())[edge_offset(input, start, side)]; });
    }

    static constexpr auto load_edges(auto input) {
        if constexpr (tiling.ragged) {
            return edges = cast<Widened<T>>(edges_of(input, input, row_start(input, at)));
        } else {
            return block();
        }
    }
    static constexpr auto summarise_edges(auto input, auto... extra) {
        if constexpr (tiling.ragged) {
            auto add = statistic = Join{}(statistic, Summarise{}(edges, valid_edges(input), extra...));
            return if_(has_edges(input), add);
        } else {
            return block();
        }
    }
    static constexpr auto store_edges(auto input, auto output, auto... extra) {
        if constexpr (tiling.ragged) {
            Let<"results", Line<T, 2>> results;
            Let<"side", u32> side;
            auto at_edges = fn<"at_edges">([=](auto vector) { return edges_of(vector, input, 0_c); });
            auto store = block(
                results = cast<T>(Finish{}(edges, statistic, columns_of(input), at_edges, extra...)),
                unroll(side, range(2_c),
                    output.storage()[edge_offset(input, row_start(output, at), side)] = line(results[side])));
            return if_(has_edges(input), store);
        } else {
            return block();
        }
    }

    static constexpr auto load_slot(auto input) {
        return held.unchecked(slot) = bit_cast<Held>(load_spread<pieces>(run(input), first(), 1_c << bits));
    }
    static constexpr auto summarise_slot(auto... extra) {
        auto is_valid = [](auto lane) { return first() + (lane / lit<lanes> << bits) < count; };
        return statistic = Join{}(statistic, summary<lanes, Summarise>(values(), make_line<width>(is_valid), extra...));
    }
    static constexpr auto store_slot(auto output, auto... extra) {
        return store_spread(run(output), first(), 1_c << bits,
            cast<T>(Finish{}(values(), statistic, columns_of(output), at_slot, extra...)));
    }

    // The body of the kernel, for teams of 2^team_size units.
    static constexpr auto over_rows(auto team_size, auto input, auto output, auto... extra) {
        constexpr int passing = tiling.held - tiling.kept;
        Let<"cube", usize> cube;
        Let<"row", usize> row;
        auto columns = columns_of(input);
        auto cubes = div_ceil(rows_of(input), lit<units> >> team_size) * lit<tiling.cubes>;
        auto kept = lit<tiling.kept>;
        auto slots = lit<tiling.held>;

        // The first turn fills every slot, and later ones only those that are not kept.
        auto beyond = saturating_sub(columns / lit<lanes>, reach(slots));
        auto turns = select(lit<tiling.once>, 1_c, div_ceil(turns_of(beyond, bits), lit<passing * pieces>) + 1_c);
        auto each_turn = [=](auto order, auto... statements) {
            return for_(turn, order,
                least = select(turn == 0_c, 0_c, kept),
                begin = turn * reach(lit<passing>),
                count = cast<u32>(min(saturating_sub(length, begin), reach(slots))),
                statements...);
        };
        // Slots past the end of every row are skipped, by a branch that is uniform.
        auto is_used = (slot >= kept || slot >= least) && (slot < 2_c || begin + reach(slot) < columns / lit<lanes>);
        auto load_kept = [=] {
            if constexpr (tiling.kept != 0) {
                return if_(least == 0_c, unroll(slot, range(kept), load_slot(input)));
            } else {
                return block();
            }
        };
        // The last turn is still in registers.
        auto load_again = [=] {
            if constexpr (!tiling.once) {
                return if_(turn + 1_c != turns, unroll(slot, range(kept, slots), load_slot(input)));
            } else {
                return block();
            }
        };

        return over_cubes(cube, select(columns == 0_c, 0_c, cubes),
            bits = team_size,
            row = (cube / lit<tiling.cubes> << (lit<log2_of<units>> - bits)) + team,
            at = coordinates<rank_of<decltype(input)> - 1>(row, shape_of(input)),
            // A team past the last row takes an empty one, since it must reach the barriers of `team_reduce`.
            find_pieces(input, row < rows_of(input)),
            load_edges(input),
            var(held, statistic = Identity{}),
            each_turn(range(turns),
                load_kept(),
                unroll(slot, range(kept, slots), load_slot(input)),
                unroll(slot, range(slots), if_(is_used, summarise_slot(extra...)))),
            summarise_edges(input, extra...),
            statistic = team_reduce<tiling.units>(statistic, Join{}, gap, bits),
            each_turn(reversed(range(turns)),
                load_again(),
                unroll(slot, range(slots), if_(is_used, store_slot(output, extra...)))),
            store_edges(input, output, extra...));
    }
};

}  // namespace cubex::detail::blocks
