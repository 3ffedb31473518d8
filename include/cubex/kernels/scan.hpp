// Scans along the last axis. A tile passes through shared memory, so that neighbouring units move neighbouring elements
// while each unit scans a stretch of its own.
#pragma once
#include <cubex/kernels/addressing.hpp>
#include <cubex/kernels/teams.hpp>

namespace cubex::detail::blocks {

// `IsExclusive` is a fn of the extra parameters.
template <class T, int rank, class IsExclusive, class Identity, class Join, class Before, class After, class... Extra>
struct Scan {
    using A = ResultOf<Before, Any<Widened<T>>, Extra...>;
    using Result = ResultOf<After, Any<A>, Extra...>;
    template <int lanes> using Input = InTensor<"input", Line<T, lanes>, rank, in_place>;
    template <int lanes> using Output = OutTensor<"output", Line<Result, lanes>, rank>;

    static constexpr int units = 256;
    static constexpr int wanted_cubes = 4096;
    static constexpr int most_items = std::bit_floor(sizeof(A) <= 4 ? 32 : sizeof(A) <= 64 ? 128 / sizeof(A) : 1);
    static constexpr int few_items = std::min(most_items, 8);
    static constexpr int full_lanes = std::min(full_width<T, Result>, most_items);
    static constexpr Join join{};
    static constexpr auto identity = let(var<A>(Identity{}), [](auto typed) { return typed; });
    static constexpr auto neutral() { return std::remove_const_t<decltype(identity)>{}; }

    // Each unit has `items` elements and one of padding, which spreads the units over the banks.
    template <int lanes, int items> struct Tile {
        static constexpr int width = std::min(items, 16);
        static constexpr int pieces = width / lanes;
        static constexpr auto declared = shared<A, units*(items + 2)>;

        // Visits the lines that a unit moves, with the first piece of each and a lambda that places its lanes.
        template <class Visit> static constexpr auto each_line(auto base, auto member, auto bits, Visit visit) {
            return unroll(range(lit<items / width>), [=](auto line) {
                auto first = (line * lit<pieces> << bits) + member;
                auto column = [=](auto lane) { return (first + (lane / lit<lanes> << bits)) * lit<lanes>; };
                return visit(line, first, column, [=](auto lane) { return base + column(lane) + column(lane) / lit<items> + lane % lit<lanes>; });
            });
        }

        static constexpr auto load = fn([](auto tile, auto base, auto input, auto start, auto count, auto member, auto bits, auto... extra) {
            auto run = run_of(input, start, count / lit<lanes>, step_of(input));
            return let(local<Line<T, width>, items / width>, [=](auto held) {
                return block(each_line(base, member, bits, [=](auto line, auto first, auto, auto) {
                                 return held.unchecked(line) = load_spread<pieces>(run, first, 1_c << bits);
                             }),
                             each_line(base, member, bits, [=](auto line, auto, auto column, auto slot) {
                                 return unroll(range(lit<width>), [=](auto lane) {
                                     return let(cast<Widened<T>>(held.unchecked(line)[lane]), [=](auto x) {
                                         return tile.unchecked(slot(lane)) = select(column(lane) < count, call_leading(Before{}, x, extra...), neutral());
                                     });
                                 });
                             }));
            });
        });

        static constexpr auto store = fn([](auto tile, auto base, auto output, auto start, auto count, auto member, auto bits, auto... extra) {
            auto run = run_of(output, start, count / lit<lanes>, step_of(output));
            auto result = fn([=](auto total) { return call_leading(After{}, total, extra...); });
            return each_line(base, member, bits, [=](auto, auto first, auto, auto slot) {
                return store_spread(run, first, 1_c << bits, make_line<width>([=](auto lane) { return result(tile.unchecked(slot(lane))); }));
            });
        });

        static constexpr auto total = fn([](auto tile, auto own) {
            return let(var(tile.unchecked(own)), [=](auto sum) {
                return block(unroll(range(1_c, lit<items>), [=](auto i) { return sum = join(sum, tile.unchecked(own + i)); }), sum);
            });
        });

        static constexpr auto scan = fn([](auto tile, auto own, auto carry, auto exclusive) {
            return let(var(carry), [=](auto sum) {
                return unroll(range(lit<items>), [=](auto i) {
                    return let(join(sum, tile.unchecked(own + i)),
                               [=](auto next) { return block(tile.unchecked(own + i) = select(exclusive, sum, next), sum = next); });
                });
            });
        });
    };

    // A team takes `span` elements of a row, a tile at a time. Where a row has several such parts, a first launch only
    // leaves their totals. With the most items, a team is the whole cube.
    template <int lanes, int items> static constexpr auto by_parts() {
        using Tiles = Tile<lanes, items>;
        return kernel(cube<units>, [](Input<lanes> input, Output<lanes> output, Out<"totals", A> totals, Scalar<"only_totals", bool> only_totals,
                                      Scalar<"span", usize> span, Scalar<"team", u32> team_size, Scalar<"across", bool> is_across, Extra... extra) {
            constexpr bool whole = items > few_items;
            auto bits = select(lit<whole>, lit<log2_of<units>>, team_size);
            auto across = lit<!whole> && is_across;
            auto columns = input.shape(last_axis<Input<lanes>>);
            auto unit = cast<u32>(unit_pos);
            auto team = unit >> bits;
            auto member = unit & ((1_c << bits) - 1_c);
            auto ends_team = member + 1_c == 1_c << bits;
            auto base = [=](auto of) { return (of << bits) * lit<items + 1> + select(across, of, 0_c); };
            auto own = base(team) + member * lit<items + 1>;
            auto body = over_cubes(div_ceil(rows_of(input), lit<units> >> bits), div_ceil(columns, span), [=](auto group, auto part) {
                auto first_row = group << (lit<log2_of<units>> - bits);
                auto first_total = (first_row + team) * cube_count_y;
                auto earlier_parts = let(var<A>(Identity{}), (cast<u32>(part) + (1_c << bits) - 1_c) >> bits, [=](auto sum, auto each) {
                    return block(for_(range(member * each, min(member * each + each, cast<u32>(part))),
                                      [=](auto i) { return sum = join(sum, totals[first_total + i]); }),
                                 join(team_exclusive_scan(sum, neutral(), join, member), sum));
                });
                return let(Tiles::declared, shared<A, units>, if_(only_totals || part == 0_c, neutral(), std::move(earlier_parts)),
                           role_of<units>(unit, bits, across),
                           [=](auto, auto, auto, auto moved, auto) { return coordinates<rank - 1>(first_row + moved, shape_of(input)); },
                           [=](auto tile, auto carries, auto earlier, auto moved, auto mover, auto at) {
                    auto end = part * span + min(span, columns - part * span);
                    auto each_tile = for_(range(part * span, end, lit<items> << bits), [=](auto begin) {
                        auto count = cast<u32>(select(first_row + moved < rows_of(input), min(end - begin, lit<items> << bits), 0_c));
                        auto start = [=](auto x) { return row_start(x, at) + begin / lit<lanes> * step_of(x); };
                        return let(Tiles::load(tile, base(moved), input, start(input), count, mover, bits, extra...), sync_cube,
                                   carries.unchecked(team), Tiles::total(tile, own), [=](auto carry, auto sum) {
                            return let(join(carry, team_exclusive_scan(sum, neutral(), join, member)), [=](auto before) {
                                return block(if_(ends_team, carries.unchecked(team) = join(before, sum)),
                                             if_(!only_totals, block(Tiles::scan(tile, own, before, IsExclusive{}(extra...)), sync_cube,
                                                                     Tiles::store(tile, base(moved), output, start(output), count, mover, bits, extra...),
                                                                     sync_cube)));
                            });
                        });
                    });
                    return block(if_(ends_team, carries.unchecked(team) = earlier), each_tile,
                                 if_(only_totals && ends_team, totals[first_total + part] = carries.unchecked(team)));
                });
            });
            return when(lit<!whole> || (team_size == bits && columns > lit<units * items / 2>), body);
        });
    }

    // One pass, which needs a running cube to make progress. Each tile posts its total, and the last of every 256 the total
    // of its row so far. A tile waits for the posts since the last of those, so the order of the sums is always the same.
    template <int lanes> static constexpr auto by_looking_back() {
        using Tiles = Tile<lanes, most_items>;
        return kernel(cube<units>, [](Input<lanes> input, Output<lanes> output, Out<"posts", u64> posts, Extra... extra) {
            constexpr int length = units * most_items;
            auto columns = input.shape(last_axis<Input<lanes>>);
            auto tiles = cast<u32>(div_ceil(columns, lit<length>));
            auto unit = cast<u32>(unit_pos);
            auto bits = cast<u32>(lit<log2_of<units>>);
            auto own = unit * lit<most_items + 1>;
            // Tiles go by ticket, so that none waits for a cube that has not started.
            auto ticket = let(shared<u32, 1>, [=](auto given) {
                return block(if_(unit == 0_c, given[0_c] = cast<u32>(atomic_add(posts[0_c], 1_c))), sync_cube, given[0_c]);
            });
            auto wait_for = fn([=](auto tile) {
                return let(var(atomic_load(posts[tile + 1_c])), [=](auto post) {
                    return block(while_(post == 0_c, post = atomic_load(posts[tile + 1_c])), bit_cast<A>(cast<Bits<A>>(post)));
                });
            });
            using Ticket = decltype(ticket);
            return over_cubes(rows_of(input) * div_ceil(columns, lit<length>), [=](auto) {
                return let(Tiles::declared, Ticket{}, [=](auto, auto number) { return coordinates<rank - 1>(number / tiles, shape_of(input)); },
                           [=](auto tile, auto number, auto at) {
                    auto index = number % tiles;
                    auto behind = index % lit<units>;
                    auto begin = cast<usize>(index) * lit<length>;
                    auto count = cast<u32>(min(columns - begin, lit<length>));
                    auto start = [=](auto x) { return row_start(x, at) + begin / lit<lanes> * step_of(x); };
                    auto post = fn([=](auto closes, auto total) {
                        return if_(unit == lit<units - 1> && (behind == lit<units - 1>) == closes,
                                   atomic_store(posts[number + 1_c], cast<u64>(bit_cast<Bits<A>>(total)) | 0x1'0000'0000_c));
                    });
                    auto awaited = unit <= behind && (unit > 0_c || index >= lit<units>);
                    return let(Tiles::load(tile, 0_c, input, start(input), count, unit, bits, extra...), sync_cube, Tiles::total(tile, own),
                               [=](auto sum) { return cube_exclusive_scan(sum, neutral(), join); },
                               [=](auto sum, auto before) { return post(lit<false>, join(before, sum)); },
                               cube_reduce(if_(awaited, wait_for(number - behind + unit - 1_c), neutral()), join),
                               [=](auto sum, auto before, auto carry) {
                        return block(post(lit<true>, join(carry, join(before, sum))),
                                     Tiles::scan(tile, own, join(carry, before), IsExclusive{}(extra...)), sync_cube,
                                     Tiles::store(tile, 0_c, output, start(output), count, unit, bits, extra...));
                    });
                });
            });
        });
    }

    using AnyInput = InTensor<"input", T, rank, in_place>;
    using AnyOutput = OutTensor<"output", Result, rank>;

    // Whether neighbouring rows lie closer together than the elements of one.
    static constexpr auto is_across(AnyInput input) {
        return rows_of(input) > 1_c && let(var(limits<usize>::max), [=](auto gap) {
                   return block(unroll(range(lit<rank - 1>), [=](auto axis) { return if_(input.shape(axis) > 1_c, gap = input.stride(axis)); }),
                                gap < step_of(input));
               });
    }

    static constexpr auto portable() {
        return steps([](AnyInput input, AnyOutput output, Extra... extra) {
            constexpr auto kernels = variants(for_gpus(by_parts<full_lanes, most_items>(), by_parts<std::min(full_lanes, few_items), few_items>()), general(by_parts<1, few_items>()));
            auto columns = input.shape(last_axis<AnyInput>);
            auto rows = rows_of(input);
            auto run = let(is_across(input), [=](auto across) {
                return select(across, max(team_bits<8>(div_ceil(columns, lit<few_items>)), lit<log2_of<units>> - team_bits<units>(rows)),
                              team_bits<units>(div_ceil(columns, lit<few_items>)));
            }, [=](auto, auto bits) {
                auto parts = clamp(lit<wanted_cubes> / div_ceil(rows, lit<units> >> bits), 1_c, 16_c << bits);
                // Two launches read the input twice, which pays only where the rows are too few to fill the device.
                auto split = select(parts < 8_c || columns <= lit<2 * most_items> << bits, 1_c, parts);
                return max(div_ceil(div_ceil(columns, split), lit<most_items> << bits), 1_c) * lit<most_items> << bits;
            }, [=](auto, auto, auto span) { return scratch<A>(select(span < columns, rows * div_ceil(columns, span), 0_c)); },
            [=](auto across, auto bits, auto span, auto totals) {
                return for_(range(cast<u32>(span >= columns), 2_c), [=](auto pass) {
                    return launch(kernels, input, output, totals, pass == 0_c, span, bits, across, extra...);
                });
            });
            return expects_shape<rank>(input, output, std::move(run));
        });
    }

    static constexpr auto single_pass() {
        return only_for<target::cuda>(steps([](AnyInput input, AnyOutput output, Extra... extra) {
            auto tiles = div_ceil(input.shape(last_axis<AnyInput>), lit<units * most_items>);
            auto run = let(scratch<u64>(rows_of(input) * tiles + 1_c), [=](auto posts) {
                return block(launch(clear<u64>, posts),
                             launch(variants(by_looking_back<full_lanes>(), general(by_looking_back<1>())), input, output, posts, extra...));
            });
            return expects_shape<rank>(input, output, when(tiles > 2_c && rows_of(input) < lit<wanted_cubes> && !is_across(input), std::move(run)));
        }));
    }

    static constexpr auto make() {
        if constexpr (Numeric<A> && sizeof(A) <= 4) {
            return variants(single_pass(), portable());
        } else {
            return portable();
        }
    }
};

template <bool value> inline constexpr auto always = fn([](auto...) { return lit<value>; });

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A launcher `(input, output, extra...)` that scans along the last axis, and may work in place. `join(a, b)` must be
/// associative, and need not commute. It joins `before(x, extra...)`, and `after(total, extra...)`, a number, is stored.
template <class T, int rank, class... Extra, class Identity, class Join, class Before = Same,
          class After = detail::blocks::Narrowed<T>>
constexpr auto inclusive_scan(Identity, Join, Before = {}, After = {}) {
    using namespace detail::blocks;
    return Scan<T, rank, decltype(always<false>), Identity, Join, Before, After, Extra...>::make();
}

/// The same, of the elements before each.
template <class T, int rank, class... Extra, class Identity, class Join, class Before = Same,
          class After = detail::blocks::Narrowed<T>>
constexpr auto exclusive_scan(Identity, Join, Before = {}, After = {}) {
    using namespace detail::blocks;
    return Scan<T, rank, decltype(always<true>), Identity, Join, Before, After, Extra...>::make();
}

/// A launcher `(input, output, exclusive)` for either scan of sums.
template <class T, int rank> constexpr auto running_sum() {
    using namespace detail::blocks;
    return Scan<T, rank, Same, decltype(0_c), decltype(plus), Same, Narrowed<T>, Scalar<"exclusive", bool>>::make();
}

}  // namespace cubex::kernels
