// The kernel for short rows that are packed but not aligned. A cube copies many of them to shared memory with
// vectorised loads, maps them there, and copies them out.
#pragma once
#include <cubex/kernels/addressing.hpp>
#include <cubex/kernels/common/staging.hpp>

namespace cubex::detail::blocks {

template <class T, int rank, class Identity, class Join, class Summarise, class Finish> struct StagedRows {
    static constexpr int width = 4;  // of the lines that the fns see

    static constexpr auto is_packed(auto x) {
        auto last = lit<rank - 1>;
        auto pitch = sum_over<rank - 1>([=](auto axis) { return select(x.shape(axis) > 1_c, x.stride(axis), 0_c); });
        auto axes = sum_over<rank - 1>([=](auto axis) { return cast<usize>(x.shape(axis) > 1_c); });
        return step_of(x) == 1_c && axes == 1_c && pitch == x.shape(last);
    }

    static constexpr auto over_rows(auto input, auto output, auto... extra) {
        using Cube = StagedTeams<T, decltype(input.shape(lit<rank - 1>))>;
        Let<"cube", usize> cube;
        Let<"span", usize> span;  // of a cube's rows
        Let<"top", usize> top;    // in the tile, of the first row that the teams now take
        Let<"from", usize> from;
        Let<"end", usize> end;
        Let<"column", usize> column;
        Let<"lane", u32> lane;
        Let<"values", Line<Widened<T>, width>> values;
        Let<"valid", Line<bool, width>> valid;
        Let<"results", Line<T, width>> results;
        Var<"statistic", Identity> statistic;
        auto columns = Cube::columns;

        auto at = fn<"at_columns">([=](auto vector) {
            return if_(column / lit<width> < as_lines<width>(vector).len(),
                as_lines<width>(vector).unchecked(column / lit<width>),
                make_line<width>([=](auto nth) { return vector[column + nth]; }));
        });
        auto element = [=](auto nth) { return Cube::at(from + column + nth); };
        auto each_chunk = [=](auto... statements) {
            return for_(column, range(Cube::member * lit<width>, end, lit<width> << Cube::bits),
                valid = make_line<width>([=](auto nth) { return column + nth < end; }),
                values = cast<Widened<T>>(make_line<width>([=](auto nth) {
                    return if_(valid[nth], element(nth), empty<T>());
                })),
                statements...);
        };
        auto body = over_cubes(cube, div_ceil(rows_of(input), max(Cube::rows_in_cube, 1_c)),
            span = Cube::rows_in_cube * columns,
            Cube::start = cube * span,
            Cube::length = min(span, input.len() - Cube::start),
            var(Cube::tile),
            Cube::load(as_scalars(input.storage())),
            sync_cube,  // a team reads what other units copied
            for_(top, range(0_c, Cube::length, columns << Cube::gap),
                from = top + Cube::team * columns,
                // A team past the last row takes an empty one, since it must reach the barriers of `team_reduce`.
                end = select(from < Cube::length, columns, 0_c),
                var(statistic = Identity{}),
                each_chunk(statistic = Join{}(statistic, Summarise{}(values, valid, extra...))),
                if_(Cube::bits != 0_c, statistic = team_reduce<Cube::units>(statistic, Join{}, Cube::gap, Cube::bits)),
                each_chunk(
                    results = cast<T>(Finish{}(values, statistic, columns, at, extra...)),
                    unroll(lane, range(lit<width>), if_(valid[lane], element(lane) = results[lane])))),
            sync_cube,  // and a unit copies what other teams wrote
            Cube::store(as_scalars(output.storage())));
        auto is_short = columns <= lit<Cube::capacity / 32> && columns % lit<Cube::lanes> != 0_c;
        return when(is_short && is_packed(input) && is_packed(output), body);
    }
};

}  // namespace cubex::detail::blocks
