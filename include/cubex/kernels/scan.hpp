// Prefix sums and other scans along the last axis. Where rows are too few to fill the device they are cut into parts,
// for reduce-then-scan in three launches: the totals of the parts, a scan of those, and the scan itself. A GPU scans
// long rows of numbers of up to 32 bits in a single pass, with decoupled look-back.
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

    // The join of the sums of a team's earlier members.
    template <bool whole> static constexpr auto scan_team(auto sum, auto member, auto bits) {
        if constexpr (whole) {
            return cube_exclusive_scan(sum, neutral(), join);
        } else {
            return team_exclusive_scan(sum, neutral(), join, member, bits);
        }
    }

    // A team takes a part, a tile at a time. With the most items, a team is the whole cube.
    template <Tier tier, int items, int lanes = tier.lanes, bool whole = (items > Base::few_items)>
    static constexpr auto by_tiles() {
        return kernel(cube<units>, [](Input<lanes> input, Output<lanes> output, Totals totals, OnlyTotals only_totals,
                                       Span span, Extra... extra) {
            using Tiles = typename Base::template Tile<lanes, items>;
            Let<"group", usize> group;  // of rows
            Let<"part", usize> part;
            Let<"bits", u32> bits;  // a team has 2^bits units
            Let<"row", usize> row;
            Let<"at", Coordinates> at;
            Let<"turn", usize> turn;
            Let<"carry", A> carry;    // of the earlier tiles
            Let<"sum", A> sum;        // of this unit's items
            Let<"prefix", A> prefix;  // of everything before them
            VarOf<"tile", Tiles::declared> tile;
            VarOf<"carries", shared<A, (whole ? 1 : units)>> carries;

            auto columns = input.shape(last_axis<Input<lanes>>);
            auto team_size = select(lit<whole>, lit<log2_of<units>>, team_for(columns));
            auto groups = div_ceil(rows_of(input), lit<units> >> team_size);
            auto unit = cast<u32>(unit_pos);
            auto team = unit >> bits;
            auto member = unit & ((1_c << bits) - 1_c);
            auto ends_team = member + 1_c == 1_c << bits;
            auto own = unit * lit<items + 1>;
            auto base = (unit - member) * lit<items + 1>;
            auto place = row * cube_count_y + part;
            auto length = min(span, columns - part * span);
            auto done = turn * lit<items> << bits;
            auto count = cast<u32>(select(row < rows_of(input), min(length - done, lit<items> << bits), 0_c));
            auto start = [=](auto x) { return row_start(x, at) + (part * span + done) / lit<lanes> * step_of(x); };

            auto body = over_cubes(group, groups, part, div_ceil(columns, span),
                bits = team_size,
                row = team_number<units>(group, bits),
                at = coordinates<rank - 1>(row, shape_of(input)),
                var(tile, carries),
                if_(ends_team, carries.unchecked(team) = if_(only_totals || part == 0_c, neutral(), totals[place])),
                for_(turn, range(turns_of(length, bits + lit<log2_of<items>>)),
                    Tiles::load(tile, base, input, start(input), count, member, bits, extra...),
                    sync_cube,  // a unit reads items and a carry that others wrote
                    carry = carries.unchecked(team),
                    sum = Tiles::total(tile, own),
                    prefix = join(carry, scan_team<whole>(sum, member, bits)),
                    if_(!only_totals, Tiles::scan(tile, own, prefix, IsExclusive{}(extra...))),
                    sync_cube,  // all have read the carry before it changes, and a unit stores what others scanned
                    if_(ends_team, carries.unchecked(team) = join(prefix, sum)),
                    if_(!only_totals, Tiles::store(tile, base, output, start(output), count, member, bits, extra...))),
                if_(only_totals && ends_team, totals[place] = carries.unchecked(team)));
            auto fills_tiles = lit<!whole> || columns > lit<units * items * 3 / 4>;
            return when_in<tier>(lit<units * items>, when(fills_tiles, body), input, output);
        });
    }

    // For rows that lie side by side, where accesses are coalesced if each unit scans a part by itself.
    template <Tier tier> static constexpr auto by_units() {
        return kernel(cube<units>, [](Input<1> input, Output<1> output, Totals totals, OnlyTotals only_totals,
                                       Span span, Extra... extra) {
            constexpr int quick_pieces = few_items == 8 && sizeof(T) < 8 ? 16 : few_items;
            constexpr int pieces = tier.general ? 4 : quick_pieces;  // loads in flight
            Let<"number", usize> number;
            Let<"at", Coordinates> at;
            Let<"length", usize> length;
            Let<"first", usize> first;
            Let<"values", Line<T, pieces>> values;
            Let<"i", u32> i;
            Let<"before", A> before;
            Var<"sum", A> sum;
            Var<"results", Line<Result, pieces>> results;

            auto columns = input.shape(last_axis<Input<1>>);
            auto parts = div_ceil(columns, span);
            auto row = number % rows_of(input);
            auto part = number / rows_of(input);
            auto place = row * parts + part;
            auto run = [=](auto x) {
                return run_of(x, row_start(x, at) + part * span * step_of(x), length, step_of(x));
            };

            auto body = over(number, rows_of(input) * parts,
                at = coordinates<rank - 1>(row, shape_of(input)),
                var(sum = if_(only_totals || part == 0_c, neutral(), totals[place])),
                length = min(span, columns - part * span),
                for_(first, range(0_c, length, lit<pieces>),
                    values = load_spread<pieces>(run(input), first, 1_c),
                    var(results = empty<Line<Result, pieces>>()),
                    unroll(i, range(lit<pieces>),
                        before = sum,
                        sum = select(first + i < length, join(sum, Base::term(values[i], extra...)), sum),
                        results[i] = Base::result(select(IsExclusive{}(extra...), before, sum), extra...)),
                    if_(!only_totals, store_spread(run(output), first, 1_c, results))),
                if_(only_totals, totals[place] = sum));
            return when_in<tier>(lit<2 * pieces>, body, input, output);
        });
    }

    // Makes each row of totals its exclusive scan. A team takes a row, and each member consecutive totals.
    static constexpr auto across_parts() {
        return general(kernel(cube<units>, [](Totals totals, Scalar<"parts", usize> parts) {
            Let<"group", usize> group;
            Let<"own", A[]> own;
            Let<"i", usize> i;
            Let<"total", A> total;
            Var<"sum", A> sum;
            auto bits = team_for(parts);
            auto member = cast<u32>(unit_pos) & ((1_c << bits) - 1_c);
            auto first = team_number<units>(group, bits) * parts;
            auto each = turns_of(parts, bits);
            return over_cubes(group, div_ceil(totals.len() / parts, lit<units> >> bits),
                own = totals.slice(first + member * each, first + min(member * each + each, parts)),
                var(sum = neutral()),
                for_(i, range(own.len()), sum = join(sum, own[i])),
                sum = team_exclusive_scan(sum, neutral(), join, member, bits),
                for_(i, range(own.len()),
                    total = own[i],
                    own[i] = sum,
                    sum = join(sum, total)));
        }));
    }

    using AnyInput = InTensor<"input", T, rank, in_place>;
    using AnyOutput = OutTensor<"output", Result, rank>;

    // Whether enough neighbouring rows lie closer together than the elements of one.
    static constexpr auto is_across(AnyInput input) {
        Let<"axis", u32> axis;
        Var<"closer", bool> closer;
        return block(
            var(closer = lit<false>),
            unroll(axis, range(lit<rank - 1>),
                if_(input.shape(axis) > 1_c, closer = input.shape(axis) >= 8_c && input.stride(axis) < step_of(input))),
            closer);
    }

    static constexpr auto reduce_then_scan() {
        return steps([](AnyInput input, AnyOutput output, Extra... extra) {
            constexpr auto tiled = variants(for_gpus(by_tiles<lines, most_items>()),
                by_tier<lines, in_scalars, in_general>([]<Tier tier> { return by_tiles<tier, few_items>(); }));
            constexpr auto alone = by_tier<in_scalars, in_general>([]<Tier tier> { return by_units<tier>(); });
            Let<"across", bool> across;
            Let<"span", usize> span;
            Let<"totals", A[]> totals;

            auto columns = input.shape(last_axis<AnyInput>);
            auto rows = rows_of(input);
            // Parts have the input read twice. Their least length keeps the scratch memory under 1%.
            auto wanted = select(across, lit<wanted_cubes * units / 4> / rows, lit<wanted_cubes> / rows);
            auto least_across = cast<usize>(lit<std::bit_ceil(100 * sizeof(A) / sizeof(T))>);
            auto least = select(across, least_across, lit<units * most_items>);
            auto parts = select(wanted < 8_c || columns <= 2_c * least, 1_c, min(wanted, lit<wanted_cubes>));
            auto pass = [=](auto only_totals) {
                return if_(across,
                    launch(alone, input, output, totals, only_totals, span, extra...),
                    launch(tiled, input, output, totals, only_totals, span, extra...));
            };

            auto run = block(
                across = is_across(input),
                span = max(div_ceil(div_ceil(columns, parts), least), 1_c) * least,
                totals = scratch<A>(select(span < columns, rows * div_ceil(columns, span), 0_c)),
                if_(span < columns, block(pass(lit<true>), launch(across_parts(), totals, div_ceil(columns, span)))),
                pass(lit<false>));
            return expects_shape<rank>(input, output, run);
        });
    }

    template <bool spins> static constexpr auto single_pass() {
        using Pass = LookBack<Base, rank, IsExclusive, Extra...>;
        return steps([](AnyInput input, AnyOutput output, Extra... extra) {
            auto suits = input.shape(last_axis<AnyInput>) > lit<2 * Pass::length> &&
                         rows_of(input) < lit<wanted_cubes / 8> && !is_across(input);
            auto run = Pass::template run<spins>(input, output, extra...);
            return expects_shape<rank>(input, output, when(std::move(suits), run));
        });
    }

    static constexpr auto make() {
        if constexpr (Numeric<A> && sizeof(A) <= 4) {
            return variants(only_for<target::cuda>(single_pass<true>()),
                only_for<target::vulkan>(single_pass<false>()),
                reduce_then_scan());
        } else {
            return reduce_then_scan();
        }
    }
};

template <bool value> inline constexpr auto always = fn<"always">([](auto...) { return lit<value>; });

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
