// Rows that are too few to fill a GPU are cut into parts. One launch takes the statistic of each part, and a second
// joins those of a row and maps it.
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
    static constexpr auto pack = fn([](auto parts) {
        return []<int... i>(auto all, std::integer_sequence<int, i...>) {
            return line(all[lit<i % count>]...);
        }(parts, std::make_integer_sequence<int, lanes>{});
    });
    static constexpr auto unpack = fn([](auto parts) {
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

    static constexpr auto members_of_team(Gap gap) { return lit<units> >> gap; }
    static constexpr auto member_of(Gap gap) { return unit_pos >> gap; }
    static constexpr auto joined(auto statistic, Gap gap) {
        return team_reduce<units>(statistic, Join{}, gap, lit<log2_of<units>> - gap);
    }

    // A team takes a part. `visit` gets its row, its number and length, a lambda that gives that part of any tensor,
    // and one that visits each tile with this unit's first column and its elements.
    static constexpr auto over_parts(Input input, Span span, Gap gap, auto visit) {
        auto columns = input.shape(last_axis<Input>);
        return over_cubes(turns_of(rows_of(input), gap), div_ceil(columns, span), [=](auto group, auto part) {
            return let(
                (group << gap) + (unit_pos & ((1_c << gap) - 1_c)),
                [=](auto row) { return coordinates<rank - 1>(row, shape_of(input)); },
                [=](auto row, auto) { return select(row < rows_of(input), min(span, columns - part * span), 0_c); },
                [=](auto row, auto at, auto length) {
                    auto part_of = [=](auto x) {
                        return run_of(x, row_start(x, at) + part * span * step_of(x), length, step_of(x));
                    };
                    auto each_tile = [=](auto use) {
                        return for_(range(member_of(gap), length, members_of_team(gap) * lit<width>), [=](auto first) {
                            return let(
                                cast<Widened<T>>(load_spread<width>(part_of(input), first, members_of_team(gap))),
                                [=](auto x) { return use(first, x); });
                        });
                    };
                    return visit(row, part, length, part_of, each_tile);
                });
        });
    }

    static constexpr auto summarise() {
        return kernel(
            cube<units>,
            resident<4>,
            [](Input input, Out<"parts", Statistic> parts, Span span, Gap gap, Extra... extra) {
                return over_parts(input, span, gap, [=](auto row, auto part, auto length, auto, auto each_tile) {
                    return let(var(Identity{}), [=](auto statistic) {
                        auto add_tile = [=](auto first, auto x) {
                            auto is_valid = [=](auto lane) { return first + lane * members_of_team(gap) < length; };
                            return statistic = Join{}(statistic,
                                       summary<1, Summarise>(x, make_line<width>(is_valid), extra...));
                        };
                        return block(each_tile(add_tile),
                            statistic = joined(statistic, gap),
                            if_(member_of(gap) == 0_c && length != 0_c,
                                parts[part * rows_of(input) + row] = Storing::pack(statistic)));
                    });
                });
            });
    }

    static constexpr auto finish() {
        return kernel(
            cube<units>,
            [](Input input, Output output, In<"parts", Statistic> parts, Span span, Gap gap, Extra... extra) {
                return over_parts(
                    input,
                    span,
                    gap,
                    [=](auto row, auto part, auto length, auto part_of, auto each_tile) {
                        return let(var(Identity{}), [=](auto statistic) {
                            auto add_part = [=](auto i) {
                                return statistic = Join{}(
                                           statistic,
                                           Storing::unpack(parts[i * rows_of(input) + min(row, rows_of(input) - 1_c)]));
                            };
                            auto map_tile = [=](auto first, auto x) {
                                auto at = fn([=](auto vector) {
                                    return load_spread<width>(run_of(as_lines<1>(vector), part * span, length, 1_c),
                                        first,
                                        members_of_team(gap));
                                });
                                auto columns = input.shape(last_axis<Input>);
                                return store_spread(part_of(output),
                                    first,
                                    members_of_team(gap),
                                    cast<T>(Finish{}(x, statistic, columns, at, extra...)));
                            };
                            return block(for_(range(member_of(gap), cube_count_y, members_of_team(gap)), add_part),
                                statistic = joined(statistic, gap),
                                each_tile(map_tile));
                        });
                    });
            });
    }

    // Each cube of the second launch reads all the parts of its rows, so rows that share a cube are cut into fewer.
    static constexpr auto run(Input input, Output output, Extra... extra) {
        auto columns = input.shape(last_axis<Input>);
        auto rows = rows_of(input);
        auto across = lie_side_by_side(input);
        auto both = let(
            select(across, team_bits<32>(rows), 0_c),
            [=](auto gap) {
                auto wanted = div_ceil(select(gap < 3_c, 16_c, 4_c) * device_cores, turns_of(rows, gap));
                auto step = max(lit<units * width> >> gap, lit<least_span>);
                return div_ceil(columns, wanted * step) * step;
            },
            [=](auto, auto span) { return scratch<Statistic>(rows * div_ceil(columns, span)); },
            [=](auto gap, auto span, auto parts) {
                return block(launch(strided(summarise()), input, parts, span, gap, extra...),
                    launch(strided(finish()), input, output, parts, span, gap, extra...));
            });
        auto suits = select(across,
            columns >= 8192_c && rows < 32_c * device_cores,
            columns >= lit<1 << 18> && rows * 2_c <= device_cores);
        return when(suits && rows != 0_c, when_in<in_scalars>(lit<units * width>, std::move(both), input, output));
    }
};

}  // namespace cubex::detail::blocks
