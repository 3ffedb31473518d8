// A split reduction, for rows that are too few to fill a GPU. One launch takes the statistic of each part of a row, and
// a second joins those and maps the row.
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
    using Span = Scalar<"span", usize>;  // of a part
    using Gap = Scalar<"gap", u32>;      // a cube takes 2^gap rows, whose units alternate

    static constexpr int units = 256;
    static constexpr int width = 16;
    static constexpr int least_span = 1024;  // which keeps the scratch memory under 1%

    static constexpr Let<"part", usize> part{};
    static constexpr Let<"row", usize> row{};
    static constexpr Let<"at", Coordinates> at{};    // of the row
    static constexpr Let<"length", usize> length{};  // of the part
    static constexpr Let<"first", usize> first{};    // this unit's first column of a tile
    static constexpr Let<"values", Line<Widened<T>, width>> values{};
    static constexpr Var<"statistic", Identity> statistic{};

    static constexpr auto members = lit<units> >> Gap{};
    static constexpr auto member = unit_pos >> Gap{};

    // A team takes a part. One past the last row takes an empty part, since it must reach the barriers of `join_team`.
    static constexpr auto over_parts(Input input, Span span, Gap gap, auto... statements) {
        Let<"group", usize> group;  // of rows
        auto columns = input.shape(last_axis<Input>);
        return over_cubes(group, turns_of(rows_of(input), gap), part, div_ceil(columns, span),
            row = (group << gap) + (unit_pos & ((1_c << gap) - 1_c)),
            at = coordinates<rank - 1>(row, shape_of(input)),
            length = select(row < rows_of(input), min(span, columns - part * span), 0_c),
            statements...);
    }
    static constexpr auto part_of(auto x, Span span) {
        return run_of(x, row_start(x, at) + part * span * step_of(x), length, step_of(x));
    }
    static constexpr auto each_tile(Input input, Span span, auto statement) {
        return for_(first, range(member, length, members * lit<width>),
            values = cast<Widened<T>>(load_spread<width>(part_of(input, span), first, members)),
            statement);
    }
    static constexpr auto join_team(Gap gap) {
        return statistic = team_reduce<units>(statistic, Join{}, gap, lit<log2_of<units>> - gap);
    }

    static constexpr auto summarise() {
        using Parts = Out<"parts", Statistic>;
        return kernel(cube<units>, resident<4>, [](Input input, Parts parts, Span span, Gap gap, Extra... extra) {
            auto is_valid = [](auto lane) { return first + lane * members < length; };
            return over_parts(input, span, gap,
                var(statistic = Identity{}),
                each_tile(input, span,
                    statistic = Join{}(statistic, summary<1, Summarise>(values, make_line<width>(is_valid), extra...))),
                join_team(gap),
                if_(member == 0_c && length != 0_c, parts[part * rows_of(input) + row] = Storing::pack(statistic)));
        });
    }

    static constexpr auto finish() {
        using Parts = In<"parts", Statistic>;
        return kernel(cube<units>, [](Input input, Output output, Parts parts, Span span, Gap gap, Extra... extra) {
            Let<"other", usize> other;  // part of this row
            auto rows = rows_of(input);
            auto columns = input.shape(last_axis<Input>);
            auto at_tile = fn<"at_tile">([=](auto vector) {
                return load_spread<width>(run_of(as_lines<1>(vector), part * span, length, 1_c), first, members);
            });
            return over_parts(input, span, gap,
                var(statistic = Identity{}),
                for_(other, range(member, cube_count_y, members),
                    statistic = Join{}(statistic, Storing::unpack(parts[other * rows + min(row, rows - 1_c)]))),
                join_team(gap),
                each_tile(input, span,
                    store_spread(part_of(output, span), first, members,
                        cast<T>(Finish{}(values, statistic, columns, at_tile, extra...)))));
        });
    }

    static constexpr auto run(Input input, Output output, Extra... extra) {
        Let<"gap", u32> gap;
        Let<"span", usize> span;
        Let<"parts", Statistic[]> parts;
        auto columns = input.shape(last_axis<Input>);
        auto rows = rows_of(input);
        auto across = lie_side_by_side(input);
        // Each cube of the second launch reads all the parts of its rows, so rows that share a cube get fewer parts.
        auto cubes_per_sm = select(gap < 3_c, 16_c, 4_c);
        auto wanted_parts = div_ceil(cubes_per_sm * device_cores, turns_of(rows, gap));
        auto step = max(lit<units * width> >> gap, lit<least_span>);
        auto both = block(
            gap = select(across, team_bits<32>(rows), 0_c),
            span = div_ceil(columns, wanted_parts * step) * step,
            parts = scratch<Statistic>(rows * div_ceil(columns, span)),
            launch(strided(summarise()), input, parts, span, gap, extra...),
            launch(strided(finish()), input, output, parts, span, gap, extra...));
        auto suits = select(across,
            columns >= 8192_c && rows < 32_c * device_cores,
            columns >= lit<1 << 18> && rows * 2_c <= device_cores);
        return when(suits && rows != 0_c, when_in<in_scalars>(lit<units * width>, both, input, output));
    }
};

}  // namespace cubex::detail::blocks
