// The products of packed weights with a few rows (GEMV), or with no tensor cores. A unit has `own` results of each row.
// A team of up to `slots` groups of such units shares the depth of a panel, and the cube has as many teams as fit.
#pragma once
#include <cubex/kernels/weights/layer.hpp>

namespace cubex::detail::blocks::weights {

template <class L, int rows, int own, int slots, class... Extra> struct Teams {
    using P = typename L::P;
    static constexpr typename L::X x{};
    static constexpr int units = panel_rows / own * slots;
    static constexpr int chains = std::max(4 / (rows * own), 1);  // of additions, which would each wait for the last

    static constexpr Let<"group", usize> group{};
    static constexpr Let<"team", usize> team{};
    static constexpr Let<"first", usize> first{};
    static constexpr Let<"step", usize> step{};
    static constexpr Let<"i", u32> i{};
    static constexpr Let<"r", u32> r{};
    static constexpr Let<"c", u32> c{};
    static constexpr VarOf<"sums", local<f32, rows, own, chains>> sums{};
    static constexpr auto steps = x.shape(1_c) / lit<P::part>;
    static constexpr auto own_slot = unit_pos_y & (team - 1_c);

    static constexpr auto load(auto at, auto n) {
        return as_lines<own>(Weights{}).unchecked(first + (P::first_word(at) + n) * lit<panel_rows / own>);
    }
    // Loads that stand together are in flight together, so a unit first takes all of a block that is its own.
    static constexpr bool loads_first = P::parts == 1 && own > 1;
    static constexpr VarOf<"words", local<Line<u32, own>, P::block_words>> words{};
    static constexpr auto each_word(auto is_wanted, auto... statements) {
        return unroll(i, range(select(is_wanted && lit<loads_first>, lit<P::block_words>, cast<u32>(0_c))),
            statements...);
    }
    static constexpr auto decoded(auto nth) {
        auto word = [](auto n) {
            if constexpr (loads_first) {
                return words[n][c];
            } else {
                return load(step, n)[c];
            }
        };
        return P::decoded(word, step, nth);
    }

    static constexpr auto four_terms(auto row, auto nth) {
        auto row_start = min(group * lit<rows> + row, x.shape(0_c) - 1_c) * x.stride(0_c) / 4_c;
        return cast<f32>(as_lines<4>(x.storage()).unchecked(row_start + nth));
    }
    static constexpr auto each_sum(auto... statements) {
        return unroll(r, range(lit<rows>), unroll(c, range(lit<own>), statements...));
    }

    // The statements add a unit's share to its `sums`.
    static constexpr auto kernel_of(auto suits, auto... statements) {
        constexpr int folded = std::min(slots, 8);
        Let<"stretch", usize> stretch;
        Let<"task", usize> task;
        Let<"slot", usize> slot;
        Var<"total", Pair> total;
        VarOf<"shares", shared<f32, slots, rows * panel_rows + 2>> shares;
        auto team_for = min(select(steps >= 64_c, 64_c, select(steps >= 32_c, 32_c, cast<usize>(16_c))), lit<slots>);
        auto teams = lit<slots> >> trailing_zeros(team);
        auto panel = min(stretch * teams + (unit_pos_y >> trailing_zeros(team)), L::panels() - 1_c);
        auto pair = task % lit<panel_rows / 2>;
        auto row = task / lit<panel_rows / 2> % lit<rows>;
        auto whose = task / lit<panel_rows / 2 * rows>;
        auto share = [=](auto at) { return as_lines<2>(shares).unchecked(at, row * lit<panel_rows / 2> + pair); };
        auto body = over_cubes(group, div_ceil(x.shape(0_c), lit<rows>),
            stretch, div_ceil(L::panels(), lit<slots> / team_for),
            team = team_for,
            first = panel * P::row_words(depth) * lit<panel_rows / own> + unit_pos_x,
            var(sums, shares),
            each_sum(unroll(i, range(lit<chains>), sums(r, c, i) = 0_c)),
            block(statements...),
            each_sum(unroll(i, range(1_c, lit<chains>), sums(r, c, 0_c) += sums(r, c, i)),
                shares(unit_pos_y, r * lit<panel_rows> + unit_pos_x * lit<own> + c) = sums(r, c, 0_c)),
            sync_cube,  // each `folded` slots are added up in the first of them
            for_(task, range(unit_pos, lit<(slots == 1 ? 0 : slots / folded * rows * panel_rows / 2)>, cube_dim),
                var(total = empty<Pair>()),
                unroll(slot, range(cast<usize>(lit<folded>)), total += share(whose * lit<folded> + slot)),
                share(whose * lit<folded>) = total),
            sync_cube,  // and then a team's
            for_(task, range(unit_pos, teams * lit<rows * panel_rows / 2>, cube_dim),
                var(total = empty<Pair>()),
                unroll(slot, range(cast<usize>(0_c), lit<slots>, lit<folded>),
                    if_(slot < team, total += share(whose * team + slot))),
                L::leave(total, group * lit<rows> + row, (stretch * teams + whose) * lit<panel_rows / 2> + pair)));
        return strided(kernel(cube<panel_rows / own, slots>, resident<(slots == 1 ? 1 : 512 / units)>,
            [=](typename L::X, Weights, Depth, typename L::Output, Gated, Accumulates, MayRound, Extra...) {
                return when(suits, body);
            }));
    }

    // The loads of a short part start a step ahead.
    static constexpr auto in_floats(auto suits) {
        constexpr bool loads_ahead = P::part < 64;
        Let<"weight", f32> weight;
        VarOf<"next_words", local<Line<u32, own>, P::block_words>> next_words;
        auto load_next = [=](auto at) {
            return if_(at < steps, each_word(lit<loads_ahead>, next_words[i] = load(at, i)));
        };
        auto term = four_terms(r, step * lit<P::part / 4> + i / 4_c)[i % 4_c];
        return kernel_of(suits,
            var(next_words),
            load_next(own_slot),
            for_(step, range(own_slot, steps, team),
                var(words),
                each_word(lit<!loads_ahead>, words[i] = load(step, i)),
                each_word(lit<loads_ahead>, words[i] = next_words[i]),
                load_next(step + team),
                unroll(i, range(lit<P::part>),
                    unroll(c, range(lit<own>),
                        weight = weight_of(decoded(i)),
                        unroll(r, range(lit<rows>), sums(r, c, i % lit<chains>) += weight * term)))));
    }
};

}  // namespace cubex::detail::blocks::weights
