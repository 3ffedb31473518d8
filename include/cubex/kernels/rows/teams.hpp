// What a team does with one row. It keeps as much of the row in registers as it can, and reads the rest again from its
// end, which is likeliest to be still in the cache.
#pragma once
#include <cubex/kernels/addressing.hpp>
#include <cubex/kernels/common/teams.hpp>

namespace cubex::detail::blocks {

struct RowTiling {
    int width = 16;     // of the lines that the fns see
    int held = 2;       // such lines in a unit
    int kept = 0;       // of those, how many keep the start of a long row while the rest passes through the others
    int units = 256;    // in a cube
    int cubes = 1;      // in a cluster
    int resident = 1;   // cubes in a core
    int shortest = 0;   // the length of the shortest row that it is for
    bool once = false;  // whether it is only for rows that a team can hold
    int largest_team = units * cubes;
    bool whole = false;   // whether a team is always that large
    bool ragged = false;  // whether rows may begin and end within a line of memory
    bool across = false;  // whether neighbouring units take neighbouring rows, for rows that lie side by side
};

// `Summarise` of what `load_spread` gave, whose lanes that are not valid must be zero. Only scalars can have a step of
// 0.
template <int lanes, class Summarise>
inline constexpr auto summary = fn([](auto x, auto valid, auto... extra) {
    return Summarise{}(select(valid | lit<(lanes > 1)>, x, 0_c), valid, extra...);
});

// It moves `lanes` elements at a time, and so counts in pieces of that size.
template <class T, int lanes, RowTiling tiling, class Identity, class Join, class Summarise, class Finish>
struct RowTeam {
    static constexpr int width = tiling.width;
    static constexpr int pieces = width / lanes;
    // Narrow floats stay two to a register.
    using Held = std::conditional_t<(lanes > 1 && sizeof(T) == 2), Line<u32, width / 2>, Line<T, width>>;

    // The members of a team of 2^bits are 2^gap apart, and the other bits of a unit's position give its team.
    static constexpr auto gap_of(auto bits) {
        return select(lit<tiling.across>, lit<log2_of<tiling.units>> - bits, 0_c);
    }
    static constexpr auto member_of(auto bits) { return unit_pos_cluster >> gap_of(bits) & ((1_c << bits) - 1_c); }
    static constexpr auto team_of(auto bits) {
        return select(lit<tiling.across>, unit_pos_cluster & ((1_c << gap_of(bits)) - 1_c), unit_pos_cluster >> bits);
    }

    // `count` pieces of a row, from the piece `begin` after its `head`.
    static constexpr auto run(auto x, auto at, auto head, auto begin, auto count) {
        if constexpr (tiling.ragged) {
            return run_of(as_lines<lanes>(x.storage()), (row_start(x, at) + head) / lit<lanes> + begin, count, 1_c);
        } else {
            return run_of(x, row_start(x, at) + begin * step_of(x), count, step_of(x));
        }
    }

    // Pieces of a vector, `gap` elements apart. One that passes the end is not wanted.
    static constexpr auto load_unaligned(auto vector, auto start, auto gap) {
        return let(var(empty<Line<scalar_t<decltype(vector)>, width>>()), [=](auto all) {
            return block(unroll(range(lit<pieces>),
                             [=](auto piece) {
                                 return let(start + piece * gap, [=](auto from) {
                                     return if_(from + lit<lanes> <= vector.len(),
                                         unroll(range(lit<lanes>), [=](auto lane) {
                                             return all[piece * lit<lanes> + lane] =
                                                        vector.slice(from, vector.len()).unchecked(lane);
                                         }));
                                 });
                             }),
                all);
        });
    }

    // The first members take an element before a ragged row's first whole piece, and one after its last.
    static constexpr auto with_edges =
        fn([](auto bits, auto at, auto head, auto length, auto input, auto output, auto middle, auto... extra) {
            auto member = member_of(bits);
            auto columns = input.shape(last_axis<decltype(input)>);
            auto places = line(member, head + length * lit<lanes> + member);
            auto valid = line(member < head, places[1_c] < columns) & (length != 0_c);
            auto edge = [=](auto x, auto start, auto side) {
                return x.storage()[select(valid[side], start + places[side], limits<usize>::max)];
            };
            auto read = [=](auto x, auto start) {
                return make_line<2>([=](auto side) {
                    return as_scalars(x.storage())[select(valid[side], start + places[side], limits<usize>::max)];
                });
            };
            return let(
                cast<Widened<T>>(read(input, row_start(input, at))),
                [=](auto x) {
                    return var(middle(fn([=](auto rest) { return Join{}(rest, Summarise{}(x, valid, extra...)); })));
                },
                [=](auto x, auto statistic) {
                    auto at_columns = fn([=](auto vector) { return read(vector, 0_c); });
                    return let(cast<T>(Finish{}(x, statistic, columns, at_columns, extra...)), [=](auto y) {
                        return unroll(range(2_c), [=](auto side) {
                            return edge(output, row_start(output, at), side) = line(y[side]);
                        });
                    });
                });
        });

    // For a team of 2^bits units, and a row of `length` whole pieces after `head` elements. `complete` adds what else a
    // unit has to its statistic, and the result is the row's.
    static constexpr auto map_pieces = fn([](auto bits, auto at, auto head, auto length, auto complete, auto input,
                                              auto output, auto... extra) {
        return let(local<Held, tiling.held>, var(Identity{}), [=](auto held, auto statistic) {
            auto columns = input.shape(last_axis<decltype(input)>);
            auto reach = [=](auto lines) { return lines * lit<pieces> << bits; };
            auto first = [=](auto line) { return reach(line) + member_of(bits); };
            auto values = [=](auto line) { return cast<Widened<T>>(bit_cast<Line<T, width>>(held.unchecked(line))); };
            // The lines from `least`, less those that lie past the end of every row.
            auto each_line = [=](auto least, auto begin, auto visit) {
                return unroll(range(lit<tiling.held>), [=](auto line) {
                    auto is_used = line < 2_c || begin + reach(line) < columns / lit<lanes>;
                    return if_((line >= lit<tiling.kept> || line >= least) && is_used, visit(line));
                });
            };

            auto load = fn([=](auto least, auto begin, auto count) {
                auto lines = [=](auto from, auto to) {
                    return unroll(range(from, to), [=](auto line) {
                        return held.unchecked(line) = bit_cast<Held>(
                                   load_spread<pieces>(run(input, at, head, begin, count), first(line), 1_c << bits));
                    });
                };
                return block(if_(least == 0_c, lines(0_c, lit<tiling.kept>)),
                    lines(lit<tiling.kept>, lit<tiling.held>));
            });
            auto summarise = fn([=](auto least, auto begin, auto count) {
                return each_line(least, begin, [=](auto line) {
                    auto valid =
                        make_line<width>([=](auto lane) { return first(line) + (lane / lit<lanes> << bits) < count; });
                    return statistic =
                               Join{}(statistic, summary<lanes, Summarise>(values(line), std::move(valid), extra...));
                });
            });
            auto store = fn([=](auto least, auto begin, auto count) {
                return each_line(least, begin, [=](auto line) {
                    auto at_columns = fn([=](auto vector) {
                        if constexpr (tiling.ragged) {
                            return load_unaligned(vector,
                                head + (begin + first(line)) * lit<lanes>,
                                lit<lanes> << bits);
                        } else {
                            return load_spread<pieces>(run_of(as_lines<lanes>(vector), begin, count, 1_c),
                                first(line),
                                1_c << bits);
                        }
                    });
                    return store_spread(run(output, at, head, begin, count),
                        first(line),
                        1_c << bits,
                        cast<T>(Finish{}(values(line), statistic, columns, at_columns, extra...)));
                });
            });

            constexpr int passing = tiling.held - tiling.kept;
            auto beyond = saturating_sub(columns / lit<lanes>, reach(lit<tiling.held>));
            auto turns = select(lit<tiling.once>, 1_c, div_ceil(turns_of(beyond, bits), lit<passing * pieces>) + 1_c);
            auto each_turn = [=](auto order, auto visit) {
                return for_(order, [=](auto turn) {
                    auto begin = turn * reach(lit<passing>);
                    auto count = cast<u32>(min(saturating_sub(length, begin), reach(lit<tiling.held>)));
                    return let(turn, select(turn == 0_c, 0_c, lit<tiling.kept>), begin, count, visit);
                });
            };
            return block(each_turn(range(turns),
                             [=](auto, auto... where) { return block(load(where...), summarise(where...)); }),
                statistic = team_reduce<tiling.units>(complete(statistic), Join{}, gap_of(bits), bits),
                each_turn(reversed(range(turns)),
                    [=](auto turn, auto least, auto begin, auto count) {
                        return block(if_(turn + 1_c != turns, load(1_c, begin, count)),
                            store(least, begin, count));
                    }),
                statistic);
        });
    });

    static constexpr auto map_row = fn([](auto bits, auto at, auto exists, auto input, auto output, auto... extra) {
        auto head = select(lit<tiling.ragged>, (0_c - row_start(input, at)) % lit<lanes>, 0_c);
        return let(head,
            select(exists, (input.shape(last_axis<decltype(input)>) - head) / lit<lanes>, 0_c),
            [=](auto skipped, auto length) {
                auto middle = fn([=](auto complete) {
                    return map_pieces(bits, at, skipped, length, complete, input, output, extra...);
                });
                if constexpr (tiling.ragged) {
                    return with_edges(bits, at, skipped, length, input, output, middle, extra...);
                } else {
                    return let(var(middle(same)), [](auto) { return block(); });
                }
            });
    });
};

}  // namespace cubex::detail::blocks
