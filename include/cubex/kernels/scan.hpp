// Scans along the last axis. Where rows are too few to fill the device they are cut into parts, which takes three
// launches: the totals of the parts, a scan of those, and the scan itself. A GPU scans numbers of 32 bits in one pass.
#pragma once
#include <cubex/kernels/scan/look_back.hpp>

namespace cubex::detail::blocks {

// `IsExclusive` is a fn of the extra parameters.
template <class T, int rank, class IsExclusive, class Identity, class Join, class Before, class After, class... Extra>
struct Scan : Scanning<T, Identity, Join, Before, After, Extra...> {
    using Base = Scanning<T, Identity, Join, Before, After, Extra...>;
    using Base::few_items, Base::join, Base::lines, Base::most_items, Base::neutral, Base::units;
    using typename Base::A, typename Base::Result;
    template <int lanes> using Input = InTensor<"input", Line<T, lanes>, rank, in_place>;
    template <int lanes> using Output = OutTensor<"output", Line<Result, lanes>, rank>;
    using Totals = Out<"totals", A>;
    using OnlyTotals = Scalar<"only_totals", bool>;
    using Span = Scalar<"span", usize>;  // of a part

    static constexpr int wanted_cubes = 4096;

    static constexpr auto team_for(auto columns) { return team_bits<units>(div_ceil(columns, lit<few_items>)); }

    // A team takes a part, a tile at a time. With the most items, a team is the whole cube.
    template <Tier tier, int items, int lanes = tier.lanes, bool whole = (items > Base::few_items)>
    static constexpr auto by_tiles() {
        using Tiles = typename Base::template Tile<lanes, items>;
        return kernel(
            cube<units>,
            [](Input<lanes> input,
                Output<lanes>
                    output,
                Totals totals,
                OnlyTotals only_totals,
                Span span,
                Extra... extra) {
                auto columns = input.shape(last_axis<Input<lanes>>);
                auto team_size = select(lit<whole>, lit<log2_of<units>>, team_for(columns));
                auto body = over_cubes(
                    div_ceil(rows_of(input), lit<units> >> team_size),
                    div_ceil(columns, span),
                    [=](auto group, auto part) {
                        return let(
                            team_size,
                            [=](auto bits) { return team_number<units>(group, bits); },
                            [=](auto, auto row) { return coordinates<rank - 1>(row, shape_of(input)); },
                            Tiles::declared,
                            shared<A, (whole ? 1 : units)>,
                            [=](auto bits, auto row, auto at, auto tile, auto carries) {
                                auto unit = cast<u32>(unit_pos);
                                auto member = unit & ((1_c << bits) - 1_c);
                                auto ends_team = member + 1_c == 1_c << bits;
                                auto own = unit * lit<items + 1>;
                                auto base = (unit - member) * lit<items + 1>;
                                auto place = row * cube_count_y + part;
                                auto length = min(span, columns - part * span);
                                auto earlier = [=](auto sum) {
                                    if constexpr (whole) {
                                        return cube_exclusive_scan(sum, neutral(), join);
                                    } else {
                                        return team_exclusive_scan(sum, neutral(), join, member, bits);
                                    }
                                };
                                auto each_tile =
                                    for_(range(turns_of(length, bits + lit<log2_of<items>>)), [=](auto turn) {
                                        auto done = turn * lit<items> << bits;
                                        auto count = cast<u32>(
                                            select(row < rows_of(input), min(length - done, lit<items> << bits), 0_c));
                                        auto start = [=](auto x) {
                                            return row_start(x, at) + (part * span + done) / lit<lanes> * step_of(x);
                                        };
                                        return let(
                                            Tiles::load(tile, base, input, start(input), count, member, bits, extra...),
                                            sync_cube,
                                            var(carries.unchecked(unit >> bits)),
                                            var(Tiles::total(tile, own)),
                                            [=](auto carry, auto sum) { return var(join(carry, earlier(sum))); },
                                            [=](auto, auto sum, auto before) {
                                                return block(
                                                    if_(!only_totals,
                                                        Tiles::scan(tile, own, before, IsExclusive{}(extra...))),
                                                    sync_cube,
                                                    if_(ends_team, carries.unchecked(unit >> bits) = join(before, sum)),
                                                    if_(!only_totals,
                                                        Tiles::store(tile,
                                                            base,
                                                            output,
                                                            start(output),
                                                            count,
                                                            member,
                                                            bits,
                                                            extra...)));
                                            });
                                    });
                                return block(
                                    if_(ends_team,
                                        carries.unchecked(unit >> bits) =
                                            if_(only_totals || part == 0_c, neutral(), totals[place])),
                                    each_tile,
                                    if_(only_totals && ends_team, totals[place] = carries.unchecked(unit >> bits)));
                            });
                    });
                return when_in<tier>(lit<units * items>,
                    when(lit<!whole> || columns > lit<units * items * 3 / 4>, body),
                    input,
                    output);
            });
    }

    // For rows that lie side by side. Each unit takes a part by itself.
    template <Tier tier, int pieces = (tier.general                            ? 4
                                       : Base::few_items == 8 && sizeof(T) < 8 ? 16
                                                                               : Base::few_items)>
    static constexpr auto by_units() {
        return kernel(
            cube<units>,
            [](Input<1> input, Output<1> output, Totals totals, OnlyTotals only_totals, Span span, Extra... extra) {
                auto columns = input.shape(last_axis<Input<1>>);
                auto parts = div_ceil(columns, span);
                auto body = over(rows_of(input) * parts, [=](auto number) {
                    auto row = number % rows_of(input);
                    auto part = number / rows_of(input);
                    auto place = row * parts + part;
                    return let(
                        coordinates<rank - 1>(row, shape_of(input)),
                        var(if_(only_totals || part == 0_c, neutral(), totals[place])),
                        min(span, columns - part * span),
                        [=](auto at, auto sum, auto length) {
                            auto run = [=](auto x) {
                                return run_of(x, row_start(x, at) + part * span * step_of(x), length, step_of(x));
                            };
                            auto each_batch = for_(range(0_c, length, lit<pieces>), [=](auto first) {
                                return let(load_spread<pieces>(run(input), first, 1_c), [=](auto values) {
                                    auto next = [=](auto i) {
                                        return let(var(sum),
                                            sum = select(first + i < length,
                                                join(sum, Base::term(values[i], extra...)),
                                                sum),
                                            [=](auto before) {
                                                return Base::result(select(IsExclusive{}(extra...), before, sum),
                                                    extra...);
                                            });
                                    };
                                    return let(make_line<pieces>(next), [=](auto results) {
                                        return if_(!only_totals, store_spread(run(output), first, 1_c, results));
                                    });
                                });
                            });
                            return block(each_batch, if_(only_totals, totals[place] = sum));
                        });
                });
                return when_in<tier>(lit<2 * pieces>, body, input, output);
            });
    }

    // Makes each row of totals its exclusive scan.
    static constexpr auto across_parts() {
        return general(kernel(cube<units>, [](Totals totals, Scalar<"parts", usize> parts) {
            auto bits = team_for(parts);
            return over_cubes(div_ceil(totals.len() / parts, lit<units> >> bits), [=](auto group) {
                auto member = cast<u32>(unit_pos) & ((1_c << bits) - 1_c);
                auto first = team_number<units>(group, bits) * parts;
                auto each = turns_of(parts, bits);
                return let(totals.slice(first + member * each, first + min(member * each + each, parts)),
                    var(neutral()),
                    [=](auto own, auto sum) {
                        return block(for_(range(own.len()), [=](auto i) { return sum = join(sum, own[i]); }),
                            sum = team_exclusive_scan(sum, neutral(), join, member, bits),
                            for_(range(own.len()), [=](auto i) {
                                return let(var(own[i]), [=](auto total) {
                                    return block(own[i] = sum, sum = join(sum, total));
                                });
                            }));
                    });
            });
        }));
    }

    using AnyInput = InTensor<"input", T, rank, in_place>;
    using AnyOutput = OutTensor<"output", Result, rank>;

    // Whether enough neighbouring rows lie closer together than the elements of one.
    static constexpr auto is_across(AnyInput input) {
        return let(var(lit<false>), [=](auto across) {
            return block(unroll(range(lit<rank - 1>),
                             [=](auto axis) {
                                 return if_(
                                     input.shape(axis) > 1_c,
                                     across = input.shape(axis) >= 8_c && input.stride(axis) < step_of(input));
                             }),
                across);
        });
    }

    static constexpr auto portable() {
        return steps([](AnyInput input, AnyOutput output, Extra... extra) {
            constexpr auto tiled =
                variants(for_gpus(by_tiles<lines, most_items>()),
                    by_tier<lines, in_scalars, in_general>([]<Tier tier> { return by_tiles<tier, few_items>(); }));
            constexpr auto alone = by_tier<in_scalars, in_general>([]<Tier tier> { return by_units<tier>(); });
            auto columns = input.shape(last_axis<AnyInput>);
            auto rows = rows_of(input);
            auto run = let(
                is_across(input),
                [=](auto across) {
                    // Parts have the input read twice. Their least length keeps the scratch memory under 1%.
                    auto wanted = select(across, lit<wanted_cubes * units / 4> / rows, lit<wanted_cubes> / rows);
                    auto least = select(across,
                        cast<usize>(lit<std::bit_ceil(100 * sizeof(A) / sizeof(T))>),
                        lit<units * most_items>);
                    auto parts = select(wanted < 8_c || columns <= 2_c * least, 1_c, min(wanted, lit<wanted_cubes>));
                    return max(div_ceil(div_ceil(columns, parts), least), 1_c) * least;
                },
                [=](auto, auto span) {
                    return scratch<A>(select(span < columns, rows * div_ceil(columns, span), 0_c));
                },
                [=](auto across, auto span, auto totals) {
                    auto pass = [=](auto only_totals) {
                        return if_(across,
                            launch(alone, input, output, totals, only_totals, span, extra...),
                            launch(tiled, input, output, totals, only_totals, span, extra...));
                    };
                    return block(if_(span < columns,
                                     block(pass(lit<true>), launch(across_parts(), totals, div_ceil(columns, span)))),
                        pass(lit<false>));
                });
            return expects_shape<rank>(input, output, std::move(run));
        });
    }

    template <bool patient> static constexpr auto single_pass() {
        using Pass = LookBack<Base, rank, IsExclusive, Extra...>;
        return steps([](AnyInput input, AnyOutput output, Extra... extra) {
            auto suits = input.shape(last_axis<AnyInput>) > lit<2 * Pass::length> &&
                         rows_of(input) < lit<wanted_cubes / 8> && !is_across(input);
            return expects_shape<rank>(input,
                output,
                when(std::move(suits), Pass::template run<patient>(input, output, extra...)));
        });
    }

    static constexpr auto make() {
        if constexpr (Numeric<A> && sizeof(A) <= 4) {
            return variants(only_for<target::cuda>(single_pass<true>()),
                only_for<target::vulkan>(single_pass<false>()),
                portable());
        } else {
            return portable();
        }
    }
};

template <bool value> inline constexpr auto always = fn([](auto...) { return lit<value>; });

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A launcher `(input, output, extra...)` that scans along the last axis, and may work in place. `join(a, b)` must be
/// associative, and need not commute. It joins `before(x, extra...)`, and `after(total, extra...)`, a number, is
/// stored.
template <class T, int rank, class... Extra, class Identity, class Join, class Before = detail::blocks::Same,
    class After = detail::blocks::Narrowed<T>>
constexpr auto inclusive_scan(Identity, Join, Before = {}, After = {}) {
    using namespace detail::blocks;
    return joined_axes<{.tensors = 2, .kept = 1}>(
        Scan<T, rank, decltype(always<false>), Identity, Join, Before, After, Extra...>::make());
}

/// The same, of the elements before each.
template <class T, int rank, class... Extra, class Identity, class Join, class Before = detail::blocks::Same,
    class After = detail::blocks::Narrowed<T>>
constexpr auto exclusive_scan(Identity, Join, Before = {}, After = {}) {
    using namespace detail::blocks;
    return joined_axes<{.tensors = 2, .kept = 1}>(
        Scan<T, rank, decltype(always<true>), Identity, Join, Before, After, Extra...>::make());
}

/// A launcher `(input, output, exclusive)` for either scan of sums.
template <class T, int rank> constexpr auto running_sum() {
    using namespace detail::blocks;
    return joined_axes<{.tensors = 2, .kept = 1}>(
        Scan<T, rank, Same, decltype(0_c), decltype(plus), Same, Narrowed<T>, Scalar<"exclusive", bool>>::make());
}

}  // namespace cubex::kernels
