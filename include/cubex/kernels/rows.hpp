// Kernels that take a statistic of each row, and then map the row with it. A team keeps as much of the row in registers
// as it can, and reads the rest again from its end, which is likeliest to be still in the cache.
#pragma once
#include <cubex/kernels/tiers.hpp>
#include <cubex/kernels/teams.hpp>

namespace cubex::detail::blocks {

struct RowTiling {
    int width;        // of the lines that the fns see
    int held;         // such lines in a unit
    int units;        // in a cube
    int cubes = 1;    // in a cluster
    int longest = 0;  // the longest row that it is for, if there is one
    int resident = 1;
    bool whole = false;  // whether a team is always the whole cluster
};

template <class T, int rank, class Identity, class Join, class Summarise, class Finish, class... Extra> struct Rows {
    template <int lanes> using Input = InTensor<"input", Line<T, lanes>, rank, in_place>;
    template <int lanes> using Output = OutTensor<"output", Line<T, lanes>, rank>;

    template <class Body> static constexpr auto expects_columns(auto, Body body) { return body; }
    template <class Body, class P, class... Rest>
    static constexpr auto expects_columns(auto columns, Body body, P parameter, Rest... rest) {
        if constexpr (requires { parameter.rank(); }) {
            return expects(select(is_present(parameter), parameter.len(), columns) == columns, expects_columns(columns, body, rest...));
        } else {
            return expects_columns(columns, body, rest...);
        }
    }

    template <Tier tier, RowTiling tiling> static constexpr auto make() {
        constexpr int lanes = tier.lanes;
        constexpr int width = tiling.width;
        constexpr int pieces = width / lanes;
        constexpr int units = tiling.units * tiling.cubes;
        // Narrow floats stay two to a register.
        using Held = std::conditional_t<(lanes > 1 && sizeof(T) == 2), Line<u32, width / 2>, Line<T, width>>;
        return kernel(cube<tiling.units>, cluster<tiling.cubes>, resident<tiling.resident>, [](Input<lanes> input, Output<lanes> output, Extra... extra) {
            auto columns = input.shape(last_axis<Input<lanes>>);
            auto team_size = select(lit<tiling.whole>, lit<log2_of<units>>, team_bits<units>(div_ceil(columns, lit<width * tiling.held>)));
            auto cubes = div_ceil(rows_of(input), lit<units> >> team_size) * lit<tiling.cubes>;
            auto body = over_cubes(select(columns == 0_c, 0_c, cubes), [=](auto cube) {
                return let(team_size,
                           [=](auto bits) { return (cube / lit<tiling.cubes> << (lit<log2_of<units>> - bits)) + (unit_pos_cluster >> bits); },
                           [=](auto, auto row) { return coordinates<rank - 1>(row, shape_of(input)); },
                           local<Held, tiling.held>, var(Identity{}),
                           [=](auto bits, auto row, auto at, auto held, auto statistic) {
                    // A chunk is what the team holds at once. These count the input's lines.
                    auto chunk_lines = lit<pieces * tiling.held> << bits;
                    auto chunks = ((input.lines() - 1_c) / lit<pieces * tiling.held> >> bits) + 1_c;
                    auto first = [=](auto line) { return (line * lit<pieces> << bits) + (unit_pos_cluster & ((1_c << bits) - 1_c)); };
                    auto length = [=](auto begin) { return cast<u32>(select(row < rows_of(input), min(input.lines() - begin, chunk_lines), 0_c)); };
                    auto run = [=](auto x, auto begin, auto count) { return run_of(x, row_start(x, at) + begin * step_of(x), count, step_of(x)); };
                    auto values = [=](auto line) { return cast<Widened<T>>(bit_cast<Line<T, width>>(held.unchecked(line))); };
                    auto each_line = [](auto lambda) { return unroll(range(lit<tiling.held>), lambda); };
                    // The same, less those that lie past the end of the row in every team.
                    auto each_used_line = [=](auto begin, auto lambda) {
                        return each_line([=](auto line) {
                            return if_(line * 2_c < lit<tiling.held> || lit<tiling.held <= 2> || begin + (line * lit<pieces> << bits) < input.lines(), lambda(line));
                        });
                    };

                    auto load = fn([=](auto begin, auto count) {
                        return each_line([=](auto line) {
                            return held.unchecked(line) = bit_cast<Held>(load_spread<pieces>(run(input, begin, count), first(line), 1_c << bits));
                        });
                    });
                    auto summarise = fn([=](auto begin, auto count) {
                        return each_used_line(begin, [=](auto line) {
                            auto valid = make_line<width>([=](auto lane) { return first(line) + (lane / lit<lanes> << bits) < count; });
                            return statistic = Join{}(statistic, Summarise{}(values(line), std::move(valid), extra...));
                        });
                    });
                    auto store = fn([=](auto begin, auto count) {
                        return each_used_line(begin, [=](auto line) {
                            auto at_columns = fn([=](auto vector) {
                                return load_spread<pieces>(run_of(as_lines<lanes>(vector), begin, count, 1_c), first(line), 1_c << bits);
                            });
                            return store_spread(run(output, begin, count), first(line), 1_c << bits,
                                                cast<T>(Finish{}(values(line), statistic, columns, at_columns, extra...)));
                        });
                    });
                    auto each_chunk = [=](auto order, auto lambda) {
                        return for_(order, [=](auto chunk) { return let(chunk, chunk * chunk_lines, length(chunk * chunk_lines), lambda); });
                    };
                    // A constant count lets the loops go.
                    auto turns = select(lit<tiling.longest != 0 && tiling.longest <= units * width * tiling.held>, 1_c, chunks);
                    return block(each_chunk(range(turns), [=](auto, auto begin, auto count) { return block(load(begin, count), summarise(begin, count)); }),
                                 statistic = team_reduce<tiling.units>(statistic, Join{}, cast<u32>(0_c), bits),
                                 each_chunk(reversed(range(turns)), [=](auto chunk, auto begin, auto count) {
                                     return block(if_(chunk + 1_c != turns, load(begin, count)), store(begin, count));
                                 }));
                });
            });
            auto chosen = when(lit<tiling.longest == 0> || columns <= lit<tiling.longest>, body);
            return expects_shape<rank>(input, output, expects_columns(columns, when_in<tier, units * width * tiling.held>(chosen, input, output), extra...));
        });
    }

    template <RowTiling for_lines, RowTiling for_scalars = for_lines> static constexpr auto both_widths() {
        return strided(make<in_lines<T>, for_lines>(), make<in_scalars, for_scalars>());
    }

    static constexpr auto make() {
        constexpr auto any = general(make<in_general, RowTiling{8, 1, 256}>());
        if constexpr (sizeof(T) == 8) {
            return any;
        } else {
            return variants(for_gpus(both_widths<RowTiling{8, 1, 256, 1, 128, 6}>(), both_widths<RowTiling{16, 2, 256, 1, 8192, 4}>()),
                            only_for<target::cuda>(both_widths<RowTiling{16, 2, 512, 8, 0, 2}>()),
                            for_gpus(both_widths<RowTiling{16, 2, 1024}>()),
                            only_for<target::cpu>(make<in_scalars, RowTiling{4, 1, 32, 1, 0, 1, true}>()),
                            any);
        }
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A launcher `(input, output, extra...)` for the rows along the last axis. It may work in place. Its fns see a line `x`
/// of some of a row's elements:
/// - `summarise(x, valid, extra...)` gives a statistic, of the type of `identity`. Lanes that are not valid are zero;
/// - `join(a, b)` merges two statistics, and must be associative and commute;
/// - `finish(x, statistic, columns, at, extra...)` gives the results. `at(v)` is the matching line of an `In` among
///   the extra parameters, each of which must have an element for each column.
template <class T, int rank, class... Extra, class Identity, class Join, class Summarise, class Finish>
constexpr auto map_rows(Identity, Join, Summarise, Finish) {
    return detail::blocks::Rows<T, rank, Identity, Join, Summarise, Finish, Extra...>::make();
}

}  // namespace cubex::kernels
