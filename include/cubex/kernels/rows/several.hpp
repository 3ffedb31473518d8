// Rows of several inputs and outputs. A cube takes a row, and reads it twice: for its statistic, and to map it.
#pragma once
#include <cubex/kernels/common/calling.hpp>
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::detail::blocks {

template <class Identity, class Join, class Summarise, class Finish, class Inputs, class Outputs, class Extras>
struct SeveralRows;

template <class Identity, class Join, class Summarise, class Finish, class First, class... Inputs, class... Outputs,
    class... Extra>
struct SeveralRows<Identity, Join, Summarise, Finish, List<First, Inputs...>, List<Outputs...>, List<Extra...>> {
    static constexpr int rank = rank_of<First>;
    static constexpr auto columns() { return First{}.shape(last_axis<First>); }

    template <int lanes> static constexpr auto is_in_lines(auto x) {
        auto rests = sum_over<rank - 1>([=](auto axis) { return x.stride(axis) % lit<lanes>; });
        return step_of(x) == 1_c && rests == 0_c;
    }

    static constexpr auto of_one_shape(auto body) { return body; }
    static constexpr auto of_one_shape(auto body, auto x, auto... others) {
        return expects_shape<rank>(First{}, x, of_one_shape(body, others...));
    }

    template <int lanes, int units, bool is_dense = true> static constexpr auto make() {
        Let<"row", usize> row;
        Let<"at", Coordinates> at;
        Let<"piece", usize> piece;
        Var<"own", Identity> own;
        Let<"statistic", Identity> statistic;
        auto line_in = [=](auto x) {
            auto step = select(lit<is_dense>, 1_c, step_of(x));
            return as_lines<lanes>(x.storage())[row_start(x, at) / lit<lanes> + piece * step];
        };
        auto widened = [=](auto x) { return cast<Widened<scalar_t<decltype(x)>>>(line_in(x)); };
        auto matching = fn<"matching">([=](auto vector) { return as_lines<lanes>(vector)[piece]; });
        auto store = [=](auto... results) { return block(line_in(Outputs{}) = cast<scalar_t<Outputs>>(results)...); };
        auto pieces = range(unit_pos, columns() / lit<lanes>, lit<units>);
        auto body = over_cubes(row, rows_of(First{}),
            at = coordinates<rank - 1>(row, shape_of(First{})),
            var(own = Identity{}),
            for_(piece, pieces, own = Join{}(own, Summarise{}(widened(First{}), widened(Inputs{})..., Extra{}...))),
            statistic = cube_reduce(own, Join{}),
            for_(piece, pieces,
                let(Finish{}(widened(First{}), widened(Inputs{})..., statistic, columns(), matching, Extra{}...),
                    store)));
        auto all_in_lines = [](auto... all) { return (is_in_lines<lanes>(all) && ...); };
        auto suits = is_multiple_of(columns(), lit<lanes>) && all_in_lines(First{}, Inputs{}..., Outputs{}...);
        return kernel(cube<units>, [=](First, Inputs..., Outputs..., Extra...) {
            return of_one_shape(when(lit<!is_dense> || suits, body), Inputs{}..., Outputs{}...);
        });
    }

    static constexpr auto make() {
        constexpr int lanes = 16 / static_cast<int>(std::max({sizeof(scalar_t<First>), sizeof(scalar_t<Inputs>)...}));
        return variants(for_gpus(for_speed(strided(make<lanes, 256>()))),
            only_for<target::cpu>(for_speed(strided(make<1, 32>()))), general(make<1, 256, false>()));
    }
};

}  // namespace cubex::detail::blocks
