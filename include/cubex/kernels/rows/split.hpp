// A split reduction, for rows that are too long to hold or too few to fill a GPU. One launch takes the statistic of
// each part of a row, a second joins those, and a third maps the row.
#pragma once
#include <cubex/kernels/common/tiers.hpp>
#include <cubex/kernels/rows/teams.hpp>

namespace cubex::detail::blocks {

template <class E, int... i> constexpr bool are_alike(std::integer_sequence<int, i...>) {
    using First = element_t<decltype(E{}[0_c])>;
    return Numeric<First> && (Of<decltype(E{}[lit<i>]), First> && ...);
}

template <class E>
concept TupleOfOneType =
    !Storable<element_t<E>> && members_of<E> != 0 && are_alike<E>(std::make_integer_sequence<int, members_of<E>>{});

// How a statistic lies in memory, which cannot hold a tuple. One whose parts are alike lies there as a line.
template <class E> struct Stored {
    using type = element_t<E>;
    static constexpr auto pack = same;
    static constexpr auto unpack = same;
};
template <TupleOfOneType E> struct Stored<E> {
    using T = element_t<decltype(E{}[0_c])>;
    static constexpr int count = members_of<E>;
    static constexpr int lanes = std::bit_ceil(unsigned{count});
    using type = Line<T, lanes>;
    static constexpr auto pack = fn<"pack">([](auto parts) {
        return []<int... i>(auto all, std::integer_sequence<int, i...>) {
            return line(all[lit<i % count>]...);
        }(parts, std::make_integer_sequence<int, lanes>{});
    });
    static constexpr auto unpack = fn<"unpack">([](auto parts) {
        return []<int... i>(auto all, std::integer_sequence<int, i...>) {
            return tuple(all[lit<i>]...);
        }(parts, std::make_integer_sequence<int, count>{});
    });
};

template <class T, int rank, class Identity, class Join, class Summarise, class Finish, class... Extra>
struct SplitRows {
    using Input = InTensor<"input", Line<T, 1>, rank, in_place>;
    using Output = OutTensor<"output", Line<T, 1>, rank>;
    using Storing = Stored<Identity>;
    using Statistic = typename Storing::type;
    using Parts = Out<"parts", Statistic>;  // the first of every row, then the second, and so on
    using Joined = In<"parts", Statistic>;  // whose first are now of the whole rows
    using Span = Scalar<"span", usize>;     // of a part
    using Gap = Scalar<"gap", u32>;         // a cube takes 2^gap rows, whose units alternate

    static constexpr int units = 256;
    static constexpr int width = 16;
    static constexpr int lanes = in_lines<T>.lanes;
    static constexpr int least_span = 1024;  // which keeps the scratch memory under 1%

    static constexpr RowTiling tiling{.units = units, .ragged = true, .shifts = shifts_vectors<T, Extra...>};
    using Team = RowTeam<T, lanes, tiling, Identity, Join, Summarise, Finish>;
    static constexpr int turn_length = units * width * tiling.held;

    static constexpr Let<"part", usize> part{};
    static constexpr Let<"row", usize> row{};
    static constexpr auto at = Team::at;
    static constexpr auto statistic = Team::statistic;
    static constexpr auto columns = Input{}.shape(last_axis<Input>);
    static constexpr auto rows = rows_of(Input{});

    static constexpr auto store_part(auto gap) {
        return block(
            statistic = team_reduce<units>(statistic, Join{}, gap, lit<log2_of<units>> - gap),
            if_(unit_pos >> gap == 0_c && row < rows, Parts{}[part * rows + row] = Storing::pack(statistic)));
    }
    static constexpr auto row_of(auto x, auto count) { return run_of(x, row_start(x, at), count, step_of(x)); }

    // With scalar accesses, for any strides.
    static constexpr auto summarise_scalars() {
        return kernel(cube<units>, resident<4>, [](Input input, Parts, Span span, Gap gap, Extra... extra) {
            Let<"group", usize> group;  // of rows
            Let<"end", usize> end;
            Let<"first", usize> first;
            Let<"values", Line<Widened<T>, width>> values;
            auto members = lit<units> >> gap;
            auto is_valid = [=](auto lane) { return first + lane * members < end; };
            return over_cubes(group, turns_of(rows, gap), part, div_ceil(columns, span),
                row = (group << gap) + (unit_pos & ((1_c << gap) - 1_c)),
                at = coordinates<rank - 1>(row, shape_of(input)),
                // A team past the last row takes an empty part, since it must reach the barriers of `store_part`.
                end = select(row < rows, part * span + min(span, columns - part * span), 0_c),
                var(statistic = Identity{}),
                for_(first, range(part * span + (unit_pos >> gap), end, members * lit<width>),
                    values = cast<Widened<T>>(load_spread<width>(row_of(input, end), first, members)),
                    statistic = Join{}(statistic, summary<1, Summarise>(values, make_line<width>(is_valid), extra...))),
                store_part(gap));
        });
    }

    // Each tile of a row has `members` units. Across, the units run through the rows first, with no gaps.
    static constexpr auto finish_scalars() {
        return kernel(cube<units, 1>, [](Input input, Output output, Joined joined, Scalar<"members", usize> members,
                                          Scalar<"across", bool> across, Extra... extra) {
            Let<"i", usize> i;
            Let<"tile", usize> tile;
            Let<"first", usize> first;
            Let<"values", Line<Widened<T>, width>> values;
            auto tiles = div_ceil(columns, members * lit<width>);
            auto at_tile = fn<"at_tile">([=](auto vector) {
                return load_spread<width>(run_of(as_lines<1>(vector), 0_c, columns, 1_c), first, members);
            });
            auto inner = select(across, rows, members);
            return over(i, rows * members, tile, tiles,
                row = select(across, i % inner, i / inner),
                // The last tiles are likeliest to be still in the L2 cache.
                first = (tiles - 1_c - tile) * members * lit<width> + select(across, i / inner, i % inner),
                at = coordinates<rank - 1>(row, shape_of(input)),
                var(statistic = Storing::unpack(joined[row])),
                values = cast<Widened<T>>(load_spread<width>(row_of(input, columns), first, members)),
                store_spread(row_of(output, columns), first, members,
                    cast<T>(Finish{}(values, statistic, columns, at_tile, extra...))));
        });
    }

    // With vectorised accesses, for rows that can be peeled. The edges go with the first part.
    static constexpr auto begin_part(Input input) {
        auto whole_cube = cast<u32>(lit<log2_of<units>>);
        return tuple(Team::bits, at) = tuple(whole_cube, coordinates<rank - 1>(row, shape_of(input)));
    }
    static constexpr auto each_slot(Input input, auto statement) {
        return block(
            Team::count = cast<u32>(min(saturating_sub(Team::length, Team::begin), lit<turn_length / lanes>)),
            var(Team::held),
            unroll(Team::slot, range(lit<tiling.held>), Team::load_slot(input)),
            unroll(Team::slot, range(lit<tiling.held>), statement));
    }

    static constexpr auto summarise_lines() {
        return kernel(cube<units>, resident<4>, [](Input input, Parts, Span span, Gap, Extra... extra) {
            auto reach = span / lit<lanes>;
            auto turns = range(part * reach, min((part + 1_c) * reach, Team::length), lit<turn_length / lanes>);
            return when(can_peel<lanes>(input, input),
                over_cubes(row, rows, part, div_ceil(columns, span),
                    begin_part(input),
                    Team::find_pieces(input, lit<true>),
                    var(statistic = Identity{}),
                    for_(Team::begin, turns, each_slot(input, Team::summarise_slot(extra...))),
                    if_(part == 0_c, block(Team::load_edges(input), Team::summarise_edges(input, extra...))),
                    store_part(cast<u32>(0_c))));
        });
    }

    static constexpr auto finish_lines() {
        return kernel(cube<units>, [](Input input, Output output, Joined joined, Scalar<"members", usize>,
                                       Scalar<"across", bool>, Extra... extra) {
            auto parts = div_ceil(columns, lit<turn_length>);
            return when(can_peel<lanes>(input, output),
                over_cubes(row, rows, part, parts,
                    begin_part(input),
                    Team::find_pieces(input, lit<true>),
                    var(statistic = Storing::unpack(joined[row])),
                    Team::begin = (parts - 1_c - part) * lit<turn_length / lanes>,
                    each_slot(input, Team::store_slot(output, extra...)),
                    if_(part == 0_c, block(Team::load_edges(input), Team::store_edges(input, output, extra...)))));
        });
    }

    static constexpr auto join_parts() {
        return kernel(cube<units>, [](Parts parts, Scalar<"rows", usize> count) {
            Let<"group", usize> group;  // of rows
            auto each = parts.len() / max(count, 1_c);
            auto bits = team_bits<units>(each / 2_c);
            auto member = unit_pos & ((1_c << bits) - 1_c);
            return over_cubes(group, div_ceil(count, lit<units> >> bits),
                row = team_number<units>(group, bits),
                var(statistic = Identity{}),
                for_(part, range(member, select(row < count, each, 0_c), 1_c << bits),
                    statistic = Join{}(statistic, Storing::unpack(parts[part * count + row]))),
                statistic = team_reduce<units>(statistic, Join{}, cast<u32>(0_c), bits),
                if_(member == 0_c && row < count, parts[row] = Storing::pack(statistic)));
        });
    }

    static constexpr auto run(Input input, Output output, Extra... extra) {
        Let<"gap", u32> gap;
        Let<"span", usize> span;
        Let<"parts", Statistic[]> parts;
        auto across = lie_side_by_side(input);
        auto wanted_parts = div_ceil(16_c * device_cores, turns_of(rows, gap));
        auto step = select(across, max(lit<units * width> >> gap, lit<least_span>), lit<turn_length>);
        auto members = select(across, div_ceil(2048_c, max(rows, 1_c)), lit<units>);
        auto all = block(
            gap = select(across, team_bits<32>(rows), 0_c),
            span = div_ceil(columns, wanted_parts * step) * step,
            parts = scratch<Statistic>(rows * div_ceil(columns, span)),
            launch(strided(summarise_lines(), summarise_scalars()), input, parts, span, gap, extra...),
            if_(span < columns, launch(join_parts(), parts, rows)),
            launch(strided(finish_lines(), finish_scalars()), input, output, parts, members, across, extra...));
        auto suits = select(across, columns >= select(rows < 8192_c, cast<usize>(8192_c), 1024_c),
            columns >= lit<1 << 18>);
        auto reach = max(members, lit<units> >> team_bits<32>(rows)) * lit<width>;
        return when(suits && rows != 0_c, when_in<in_scalars>(reach, all, input, output));
    }
};

}  // namespace cubex::detail::blocks
