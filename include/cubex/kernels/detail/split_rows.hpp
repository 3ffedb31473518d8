// Rows that are too few to fill a GPU are cut into parts. One launch takes the statistic of each part, and a second
// joins those of a row and maps it.
#pragma once
#include <cubex/kernels/detail/tiers.hpp>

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

    static constexpr int units = 256;
    static constexpr int width = 16;
    static constexpr int tile = units * width;
    static constexpr int shortest = 1 << 18;

    // A cube takes a part. `visit` gets where its row's statistics begin, its number and length, a lambda that gives
    // that part of any tensor, and one that visits each tile with this unit's first column and its elements.
    static constexpr auto over_parts(Input input, Span span, auto visit) {
        auto columns = input.shape(last_axis<Input>);
        // Cubes that run together take the same part of each row, so rows that lie side by side share the cache.
        return over_cubes(rows_of(input), div_ceil(columns, span), [=](auto row, auto part) {
            return let(coordinates<rank - 1>(row, shape_of(input)),
                       min(span, columns - part * span),
                       [=](auto at, auto length) {
                           auto part_of = [=](auto x) {
                               return run_of(x, row_start(x, at) + part * span * step_of(x), length, step_of(x));
                           };
                           auto each_tile = [=](auto use) {
                               return for_(range(unit_pos, length, lit<tile>), [=](auto first) {
                                   return let(cast<Widened<T>>(load_spread<width>(part_of(input), first, lit<units>)),
                                              [=](auto x) { return use(first, x); });
                               });
                           };
                           return visit(row * cube_count_y, part, length, part_of, each_tile);
                       });
        });
    }

    static constexpr auto summarise() {
        return kernel(cube<units>, [](Input input, Out<"parts", Statistic> parts, Span span, Extra... extra) {
            return over_parts(input, span, [=](auto base, auto part, auto length, auto, auto each_tile) {
                return let(var(Identity{}), [=](auto statistic) {
                    return block(each_tile([=](auto first, auto x) {
                                     auto is_valid = [=](auto lane) { return first + lane * lit<units> < length; };
                                     return statistic =
                                                Join{}(statistic, Summarise{}(x, make_line<width>(is_valid), extra...));
                                 }),
                                 statistic = cube_reduce(statistic, Join{}),
                                 if_(unit_pos == 0_c, parts[base + part] = Storing::pack(statistic)));
                });
            });
        });
    }

    static constexpr auto finish() {
        return kernel(
            cube<units>,
            [](Input input, Output output, In<"parts", Statistic> parts, Span span, Extra... extra) {
                return over_parts(input, span, [=](auto base, auto part, auto length, auto part_of, auto each_tile) {
                    return let(var(Identity{}), [=](auto statistic) {
                        auto map_tile = [=](auto first, auto x) {
                            auto at = fn([=](auto vector) {
                                return load_spread<width>(run_of(as_lines<1>(vector), part * span, length, 1_c),
                                                          first,
                                                          lit<units>);
                            });
                            auto columns = input.shape(last_axis<Input>);
                            return store_spread(part_of(output),
                                                first,
                                                lit<units>,
                                                cast<T>(Finish{}(x, statistic, columns, at, extra...)));
                        };
                        return block(for_(range(unit_pos, cube_count_y, lit<units>),
                                          [=](auto i) {
                                              return statistic = Join{}(statistic, Storing::unpack(parts[base + i]));
                                          }),
                                     statistic = cube_reduce(statistic, Join{}),
                                     each_tile(map_tile));
                    });
                });
            });
    }

    static constexpr auto run(Input input, Output output, Extra... extra) {
        auto columns = input.shape(last_axis<Input>);
        auto rows = rows_of(input);
        auto span = div_ceil(columns, div_ceil(16_c * device_cores, rows) * lit<tile>) * lit<tile>;
        auto both = let(scratch<Statistic>(rows * div_ceil(columns, span)), [=](auto parts) {
            return block(launch(strided(summarise()), input, parts, span, extra...),
                         launch(strided(finish()), input, output, parts, span, extra...));
        });
        auto suits = columns >= lit<shortest> && rows != 0_c && rows * 2_c <= device_cores;
        return when(suits, when_in<in_scalars>(lit<tile>, std::move(both), input, output));
    }
};

}  // namespace cubex::detail::blocks
