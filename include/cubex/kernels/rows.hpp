// Kernels that take a statistic of each row, and then map the row with it. Each suits some lengths of row.
#pragma once
#include <cubex/kernels/rows/several.hpp>
#include <cubex/kernels/rows/split.hpp>
#include <cubex/kernels/rows/staged.hpp>
#include <cubex/kernels/rows/teams.hpp>

namespace cubex::detail::blocks {

template <class T, int rank, class Identity, class Join, class Summarise, class Finish, class... Extra> struct Rows {
    template <int lanes> using Input = InTensor<"input", Line<T, lanes>, rank, in_place>;
    template <int lanes> using Output = OutTensor<"output", Line<T, lanes>, rank>;

    template <class Body> static constexpr auto expects_columns(auto, Body body) { return body; }
    template <class Body> static constexpr auto expects_columns(auto columns, Body body, auto parameter, auto... rest) {
        if constexpr (requires { parameter.rank(); }) {
            return expects(select(is_present(parameter), parameter.len(), columns) == columns,
                expects_columns(columns, body, rest...));
        } else {
            return expects_columns(columns, body, rest...);
        }
    }

    // The log2 of a team's size. Across, a cube takes up to 32 rows however long they are, so that loads are coalesced,
    // if that leaves 128 cubes to fill the device. A few rows are bound by latency, so their units hold little.
    template <RowTiling tiling> static constexpr auto team_size_for(auto rows, auto columns) {
        auto most = lit<log2_of<tiling.largest_team>>;
        auto lines = div_ceil(columns, lit<tiling.width>);
        auto are_few = lit<tiling.once> && rows <= 4_c * device_cores;
        auto enough = team_bits<tiling.largest_team>(select(are_few, lines, div_ceil(lines, lit<tiling.held>)));
        if constexpr (tiling.across) {
            return min(enough, most - team_bits<32>(rows / 128_c));
        } else {
            // A ragged row needs a unit for each element of an edge.
            constexpr int edge = tiling.ragged ? (tiling.shifts ? 32 : 16) / sizeof(T) : 1;
            return select(lit<tiling.whole>, most, max(enough, lit<log2_of<edge>>));
        }
    }

    template <Tier tier, RowTiling tiling> static constexpr auto make() {
        using Team = RowTeam<T, tier.lanes, tiling, Identity, Join, Summarise, Finish>;
        constexpr int lanes = tiling.ragged ? 1 : tier.lanes;
        constexpr auto map_whole_rows = [](Input<lanes> input, Output<lanes> output, Extra... extra) {
            constexpr int each = tiling.width * tiling.held;
            auto last = lit<rank - 1>;
            auto columns = input.shape(last);
            auto in_pieces = columns / lit<tier.lanes> * lit<tier.lanes>;
            auto team_size = team_size_for<tiling>(rows_of(input), in_pieces);
            auto suits = columns >= lit<tiling.shortest> && (lit<!tiling.across> || lie_side_by_side(input)) &&
                         (lit<!tiling.once> || in_pieces <= lit<tiling.largest_team * each>);
            auto body = Team::over_rows(team_size, input, output, extra...);
            auto suited = when(suits && (lit<!tiling.ragged> || can_peel<tier.lanes>(input, output)), body);
            auto variant = when_in<tier>(lit<each> << team_size, suited, input, output);
            return expects_shape<rank>(input, output, expects_columns(columns, variant, extra...));
        };
        return kernel(cube<tiling.units>, cluster<tiling.cubes>, resident<tiling.resident>, map_whole_rows);
    }

    template <RowTiling tiling> static constexpr auto ragged() {
        constexpr RowTiling changed = [](RowTiling copy) {
            copy.ragged = true;
            copy.shifts = shifts_vectors<T, Extra...>;
            return copy;
        }(tiling);
        return strided(make<in_lines<T>, changed>());
    }

    // On long rows, the variant for ragged ones is as quick on aligned ones too, unless it has vectors to load.
    template <RowTiling clustered, RowTiling large> static constexpr auto for_long_rows() {
        if constexpr (has_vectors<Extra...>) {
            // One cube fills an SM, since Vulkan cannot cap the registers so that two fit.
            constexpr RowTiling alone = sizeof(T) < 4 ? RowTiling{.held = 4, .units = 1024, .shortest = 4097} : large;
            return strided(only_for<target::cuda>(make<in_lines<T>, clustered>()),
                for_gpus(make<in_lines<T>, alone>()));
        } else {
            return only_for<target::cuda>(ragged<clustered>());
        }
    }

    static constexpr auto staged() {
        using Staged = StagedRows<T, rank, Identity, Join, Summarise, Finish>;
        constexpr int cubes = members_of<Identity> > 2 ? 5 : 6;
        return kernel(cube<Staging<T>::units>, resident<cubes>, [](Input<1> input, Output<1> output, Extra... extra) {
            auto body = Staged::over_rows(input, output, extra...);
            auto variant = when_in<in_scalars>(lit<Staging<T>::capacity>, body, input);
            return expects_shape<rank>(input, output, expects_columns(input.shape(lit<rank - 1>), variant, extra...));
        });
    }

    static constexpr auto split() {
        using Split = SplitRows<T, rank, Identity, Join, Summarise, Finish, Extra...>;
        return steps([](typename Split::Input input, typename Split::Output output, Extra... extra) {
            auto both = Split::run(input, output, extra...);
            return expects_shape<rank>(input, output, expects_columns(input.shape(lit<rank - 1>), both, extra...));
        });
    }

    static constexpr auto make() {
        constexpr auto any = general(make<in_general, RowTiling{.width = 8, .held = 1}>());
        if constexpr (sizeof(T) == 8) {
            return any;
        } else {
            constexpr bool narrow = sizeof(T) < 4;
            // A statistic of many parts takes more registers.
            constexpr bool heavy = narrow && members_of<Identity> > 2;
            constexpr RowTiling tiny{.width = 8, .held = 1, .resident = 6, .once = true, .largest_team = 16};
            constexpr RowTiling tiny_narrow{.held = 1, .resident = 5, .once = true, .largest_team = 8};
            constexpr RowTiling across{.held = 1, .units = 512, .resident = 2, .shortest = 9, .across = true};
            constexpr RowTiling usual = narrow ? RowTiling{.held = 4, .units = 128, .resident = 7 - heavy, .once = true}
                                               : RowTiling{.held = 2, .units = 256, .resident = 4, .once = true};
            constexpr RowTiling clustered{.held = 4, .cubes = 8, .resident = narrow ? 4 : 2, .shortest = 65537};
            constexpr RowTiling large = narrow ? RowTiling{.held = 4, .units = 512, .resident = 2, .shortest = 4097}
                                               : RowTiling{.held = 5, .kept = 3, .units = 512, .shortest = 4097};
            constexpr RowTiling large_heavy{.held = 3, .kept = 1, .units = 512, .resident = 2, .shortest = 4097};
            constexpr RowTiling any_step{.held = 1, .resident = 4};
            constexpr RowTiling on_cpu{.width = 4, .held = 1, .units = 32, .shortest = 32, .whole = true};
            constexpr auto short_rows = strided(make<in_lines<T>, (narrow ? tiny_narrow : tiny)>(), staged(),
                make<in_scalars, across>(), make<in_scalars, tiny>(), make<in_lines<T>, usual>());
            constexpr auto whole_rows = variants(
                for_gpus(short_rows, ragged<usual>()),
                for_long_rows<clustered, large>(),
                for_gpus(ragged<heavy ? large_heavy : large>(), strided(make<in_scalars, any_step>())),
                only_for<target::cpu>(for_speed(make<in_scalars, on_cpu>())),
                any);
            if constexpr (Storable<typename Stored<Identity>::type>) {
                return variants(for_gpus(split()), whole_rows);
            } else {
                return whole_rows;
            }
        }
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A fused row reduction and map, as in a softmax or a norm: takes a statistic of each row along the last axis, and
/// then maps the row with it. Its launcher takes `(input, output, extra...)`, and may work in place. Its `fn`s see a
/// line `x` of some of a row's elements:
/// - `summarise(x, valid, extra...)` gives a statistic, of the type of `identity`. Lanes that are not valid are zero;
/// - `join(a, b)` merges two statistics, and must be associative and commute;
/// - `finish(x, statistic, columns, at, extra...)` gives the results. `at(v)` is the matching line of an `In` among the
///   extra parameters, each of which must have an element for each column.
template <class T, int rank, class... Extra, class Identity, class Join, class Summarise, class Finish>
constexpr auto map_rows(Identity, Join, Summarise, Finish) {
    return joined_axes<{.tensors = 2, .kept = 1}>(
        any_plane_size(detail::blocks::Rows<T, rank, Identity, Join, Summarise, Finish, Extra...>::make()));
}

/// A fused row reduction and map of several tensors of one shape, whose parameters you list. Its launcher takes
/// `(inputs..., outputs..., extra...)`. Its `fn`s see a line of each input, whose lanes are all valid:
/// `summarise(x0, ..., extra...)`, and `finish(x0, ..., statistic, columns, at, extra...)`, which gives a tuple with a
/// line for each output.
template <template <class...> class Types, class... Inputs, class... Outputs, class... Extra, class Identity,
    class Join, class Summarise, class Finish>
constexpr auto map_rows(Types<Inputs...>, Types<Outputs...>, Types<Extra...>, Identity, Join, Summarise, Finish) {
    using namespace detail::blocks;
    using All = SeveralRows<Identity, Join, Summarise, Finish, List<Inputs...>, List<Outputs...>, List<Extra...>>;
    return any_plane_size(All::make());
}

}  // namespace cubex::kernels
