// Rows of several tensors of one shape, a team to each. A unit holds its lines of a row in registers, or if `held` is 0
// reads them again for each pass.
#pragma once
#include <cubex/kernels/common/teams.hpp>
#include <cubex/kernels/products/operands.hpp>

namespace cubex::detail::blocks {

template <class First, int lanes, int held> struct TeamRows {
    static constexpr int units = 256;
    static constexpr int rank = rank_of<First>;
    static constexpr Let<"bits", u32> bits{};
    static constexpr Let<"row", usize> row{};
    static constexpr Let<"at", Coordinates> at{};
    static constexpr Let<"piece", usize> piece{};

    static constexpr auto columns() { return First{}.shape(last_axis<First>); }
    static constexpr auto lines() { return columns() / lit<lanes>; }
    static constexpr auto team_size() { return team_bits<units>(div_ceil(lines(), lit<(held == 0 ? 8 : held)>)); }
    static constexpr auto groups() { return div_ceil(rows_of(First{}), lit<units> >> team_size()); }
    static constexpr auto member() { return unit_pos & ((1_c << bits) - 1_c); }
    static constexpr auto column() { return member() + (piece << bits); }
    static constexpr auto exists() { return row < rows_of(First{}) && column() < lines(); }

    static constexpr auto takes(auto... all) {
        return lit<held == 0> || ((lines() <= lit<units * held>) && ... && has_lines<lanes, rank - 1>(all));
    }

    static constexpr auto each_piece(auto... statements) {
        if constexpr (held == 0) {
            return for_(piece, range(turns_of(lines(), bits)), statements...);
        } else {
            return unroll(piece, range(lit<held>), statements...);
        }
    }

    // This piece of a tensor, which past an edge is zero.
    static constexpr auto place_in(auto x) {
        auto place = row_start(x, at) / lit<lanes> + column() * pick<held == 0>(step_of(x), 1_c);
        return as_lines<lanes>(x.storage())[select(exists(), place, limits<usize>::max)];
    }

    // Runs `body(first, second)` for the rows of a group. Those lambdas give this piece of each input, widened.
    static constexpr auto in_group(auto group, auto second, auto body) {
        using T = scalar_t<First>;
        auto with_inputs = [=] {
            if constexpr (held == 0) {
                auto reader = [](auto x) { return [=] { return cast<Widened<T>>(place_in(x)); }; };
                return body(reader(First{}), reader(second));
            } else {
                VarOf<"kept", local<Line<T, lanes>, 2, held>> kept;
                auto reader = [=](auto nth) { return [=] { return cast<Widened<T>>(kept(nth, piece)); }; };
                return block(var(kept),
                    each_piece(kept(0_c, piece) = place_in(First{}), kept(1_c, piece) = place_in(second)),
                    body(reader(0_c), reader(1_c)));
            }
        };
        return block(row = team_number<units>(group, bits),
            at = coordinates<rank - 1>(min(row, rows_of(First{}) - 1_c), shape_of(First{})),
            with_inputs());
    }

    static constexpr auto join_team(auto x, auto join) {
        return team_reduce<units>(std::move(x), join, cast<u32>(0_c), bits);
    }
};

// The variants of `make<lanes, held>()`.
template <class T> constexpr auto held_or_not(auto make) {
    constexpr auto any = general(make.template operator()<1, 0>());
    if constexpr (sizeof(T) == 8) {
        return any;
    } else {
        return variants(for_gpus(for_speed(strided(make.template operator()<line_of<T>, 4>()))), any);
    }
}

}  // namespace cubex::detail::blocks
