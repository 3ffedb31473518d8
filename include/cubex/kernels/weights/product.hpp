// The product of activations and packed weights, which are decoded as they are read.
#pragma once
#include <cubex/kernels/products/parts.hpp>
#include <cubex/kernels/weights/packed.hpp>

namespace cubex::detail::blocks::weights {

inline constexpr auto swiglu = fn<"swiglu">([](auto gate, auto x) { return gate / (1_c + exp(-gate)) * x; });

template <class T, class Format, class Epilogue, class Gate, class... Extra> struct Product {
    using P = Packed<Format>;
    using X = InTensor<"x", T, 2>;
    using Output = OutTensor<"output", T, 2>;
    using Accumulates = Scalar<"accumulate", bool>;
    using MayRound = Scalar<"may_round", bool>;
    using Depth = Scalar<"depth", usize>;  // of the weights. A kernel's x has whole parts, padded with zeros
    using Pair = Line<f32, 2>;
    static constexpr X x{};
    static constexpr Output output{};
    static constexpr Depth depth{};

    static constexpr auto results() { return output.shape(1_c) * select(Gated{}, 2_c, cast<usize>(1_c)); }
    static constexpr auto panels() { return div_ceil(results(), lit<panel_rows>); }

    // Stores the sums of the results `2 * pair` and the next.
    static constexpr auto leave = fn<"leave">([](auto sums, auto row, auto pair) {
        auto finished = [=](auto lane) {
            auto source = select(Gated{}, pair + lane * output.shape(1_c), 2_c * pair + lane);
            return cast<f32>(call_leading(Epilogue{}, sums[lane], row, source, Extra{}...));
        };
        auto put = [=](auto column, auto value) {
            return output(row, column) = cast<T>(value + if_(Accumulates{}, cast<f32>(output(row, column)), 0_c));
        };
        return if_(row < output.shape(0_c) && 2_c * pair < results(),
            if_(Gated{},
                put(pair, Gate{}(finished(0_c), finished(1_c))),
                block(put(2_c * pair, finished(0_c)), put(2_c * pair + 1_c, finished(1_c)))));
    });

    // For a few rows (GEMV), or with no tensor cores. A unit has `own` results of each row. A team of up to `slots`
    // groups of such units shares the depth of a panel, and the cube has as many teams as fit.
    template <int rows, int own, int slots> static constexpr auto by_units(auto suits) {
        constexpr int chains = std::max(4 / (rows * own), 1);  // of additions, which would each wait for the last
        Let<"group", usize> group;
        Let<"stretch", usize> stretch;
        Let<"team", usize> team;
        Let<"first", usize> first;
        Let<"step", usize> step;
        Let<"task", usize> task;
        Let<"slot", usize> slot;
        Let<"i", u32> i;
        Let<"r", u32> r;
        Let<"c", u32> c;
        Let<"weight", f32> weight;
        Var<"total", Pair> total;
        VarOf<"sums", local<f32, rows, own, chains>> sums;
        VarOf<"shares", shared<f32, slots, rows * panel_rows + 2>> shares;
        auto steps = x.shape(1_c) / lit<P::part>;
        auto team_for = min(select(steps >= 64_c, 64_c, select(steps >= 32_c, 32_c, cast<usize>(16_c))), lit<slots>);
        auto teams = lit<slots> / team;
        auto panel = min(stretch * teams + unit_pos_y / team, panels() - 1_c);
        auto load = [=](auto n) { return as_lines<own>(Weights{}).unchecked(first + n * lit<panel_rows / own>)[c]; };
        auto row_start = min(group * lit<rows> + r, x.shape(0_c) - 1_c) * x.stride(0_c) / 4_c;
        auto term = as_lines<4>(x.storage()).unchecked(row_start + step * lit<P::part / 4> + i / 4_c)[i % 4_c];
        auto each_sum = [=](auto... statements) {
            return unroll(r, range(lit<rows>), unroll(c, range(lit<own>), statements...));
        };
        auto pair = task % lit<panel_rows / 2>;
        auto row = task / lit<panel_rows / 2> % lit<rows>;
        auto whose = task / lit<panel_rows / 2 * rows>;
        auto body = over_cubes(group, div_ceil(x.shape(0_c), lit<rows>),
            stretch, div_ceil(panels(), lit<slots> / team_for),
            var(sums, shares),
            team = team_for,
            first = panel * P::row_words(depth) * lit<panel_rows / own> + unit_pos_x,
            each_sum(unroll(i, range(lit<chains>), sums(r, c, i) = 0_c)),
            for_(step, range(unit_pos_y % team, steps, team),
                unroll(i, range(lit<P::part>),
                    unroll(c, range(lit<own>),
                        weight = P::weight(load, step, i),
                        unroll(r, range(lit<rows>), sums(r, c, i % lit<chains>) += weight * cast<f32>(term))))),
            each_sum(unroll(i, range(1_c, lit<chains>), sums(r, c, 0_c) += sums(r, c, i)),
                shares(unit_pos_y, r * lit<panel_rows> + unit_pos_x * lit<own> + c) = sums(r, c, 0_c)),
            sync_cube,  // a unit adds up what a team wrote for two results
            for_(task, range(unit_pos, teams * lit<rows * panel_rows / 2>, cube_dim),
                var(total = empty<Pair>()),
                for_(slot, range(team),
                    total += as_lines<2>(shares).unchecked(whose * team + slot, row * lit<panel_rows / 2> + pair)),
                leave(total, group * lit<rows> + row, (stretch * teams + whose) * lit<panel_rows / 2> + pair)));
        return strided(kernel(cube<panel_rows / own, slots>,
            [=](X, Weights, Depth, Output, Gated, Accumulates, Extra...) { return when(suits, body); }));
    }

    // Tensor cores take the weights from the registers in which they are decoded. There a unit holds the rows r and
    // r + 8, and of each 8 columns a pair. Any order of the depth and of the results will do, so those are made two
    // neighbouring results and all of one part. Its decoding then has constant shifts, and loads each word once.
    using Operand = std::conditional_t<sizeof(T) == 2, T, bf16>;
    static constexpr int tile_depth = 4 * P::part;
    static constexpr auto part_at(auto column) { return column / 2_c % 4_c; }
    static constexpr auto place_at(auto column) { return column / 8_c * 2_c + column % 2_c; }

    // The weights of the `turn`th tile along the depth, from the result `first` on. Past the ends they repeat, where x
    // is zero or the sums are dropped.
    static constexpr auto last_step() { return div_ceil(depth, lit<P::part>) - 1_c; }
    static constexpr auto panel_start(auto result) {
        return min(result, Partials<f32>{}.shape(2_c) - 1_c) / 16_c * P::row_words(depth) * 16_c;
    }
    template <int tile_results> static constexpr auto in_registers(auto first, auto turn) {
        auto weight_at = fn([=](auto row, auto column) {
            auto start = panel_start(first + row / 16_c * 16_c) / 2_c + row % 8_c;
            auto load = [=](auto n) { return as_lines<2>(Weights{}).unchecked(start + n * 8_c)[row / 8_c % 2_c]; };
            return cast<Operand>(P::weight(load, min(turn * 4_c + part_at(column), last_step()), place_at(column)));
        });
        return weight_at(tiles::row_index<tile_results>, tiles::column_index<tile_depth>);
    }
    // Vulkan hides where a matrix's elements lie, so there a unit decodes 64 weights of a result into shared memory.
    static constexpr auto decode_into(auto decoded, auto first, auto turn) {
        Let<"eighth", u32> eighth;
        auto start = panel_start(first + unit_pos) + unit_pos % 8_c * 2_c + unit_pos / 8_c % 2_c;
        auto load = [=](auto n) { return Weights{}.unchecked(start + n * 16_c); };
        auto weight = [=](auto lane) {
            auto k = eighth * 8_c + lane;
            return P::weight(load, min(turn * lit<64 / P::part> + k / lit<P::part>, last_step()), k % lit<P::part>);
        };
        return block(sync_cube,  // the last product has read them
            unroll(eighth, range(8_c), as_lines<8>(decoded)(unit_pos, eighth) = cast<Operand>(make_line<8>(weight))),
            sync_cube);
    }

    template <Sides sides, bool shares> static constexpr auto by_tensor_cores() {
        constexpr PartCount parts;
        constexpr Partials<f32> partials;
        constexpr InTensor<"x", Operand, 2> rounded;
        Let<"group", usize> group;
        Let<"stretch", usize> stretch;
        Let<"piece", usize> piece;
        Let<"turn", usize> turn;
        Var<"sums", tiles::Tile<f32, sides.columns, sides.rows>> sums;
        auto top = group * lit<sides.rows>;
        auto first = stretch * lit<sides.columns>;
        auto add = [=](auto weights) {
            auto terms = tiles::load<sides.rows, sides.depth>(rounded, top, turn * lit<sides.depth>);
            return sums += tiles::dot(std::move(weights), transposed(terms));
        };
        auto each_turn = [=](auto... statements) {
            return for_(turn, steps_of_part(rounded.shape(1_c) / lit<sides.depth>, piece, parts), statements...);
        };
        auto taking = [=](auto multiply) {
            return [=](InTensor<"x", Operand, 2>, Weights, Depth, PartCount, Partials<f32>) {
                return when(is_in_whole_lines(partials),
                    over_cubes(group, div_ceil(rounded.shape(0_c), lit<sides.rows>),
                        stretch, div_ceil(partials.shape(2_c), lit<sides.columns>), piece, parts,
                        var(sums = 0_c),
                        multiply,
                        tiles::store(transposed(sums), partials, piece, top, first)));
            };
        };
        constexpr Schedule how{.units = 128, .stages = 2, .hopper = false, .tensor_cores = true, .forms = Forms::nn};
        if constexpr (shares) {
            VarOf<"decoded", shared<Operand, 128, 72>> decoded;
            auto turns = each_turn(decode_into(decoded, first, turn), add(tiles::load<128, 64>(decoded, 0_c, 0_c)));
            return tiles::kernel(tiles::schedule<how>, cube<128>, taking(block(var(decoded), turns)));
        } else {
            auto turns = each_turn(add(in_registers<sides.columns>(first, turn)));
            return tiles::kernel(tiles::schedule<how>, taking(turns));
        }
    }

    static constexpr auto join_parts() {
        return strided(kernel(cube<128, 1>, [](FinishedPartials<f32> partials, Output, Gated, Accumulates, Extra...) {
            Let<"pair", usize> pair;
            Let<"row", usize> row;
            Let<"piece", usize> piece;
            Var<"total", Pair> total;
            auto column = pair / 8_c * 16_c + pair % 8_c;
            return over(pair, div_ceil(results(), 2_c), row, output.shape(0_c),
                var(total = empty<Pair>()),
                for_(piece, range(partials.shape(0_c)),
                    total += line(partials(piece, row, column), partials(piece, row, column + 8_c))),
                leave(total, row, pair));
        }));
    }

    template <class To, bool reorders> static constexpr auto pad() {
        return strided(kernel(cube<256, 1>, [](X, OutTensor<"padded", To, 2> padded) {
            Let<"k", usize> k;
            Let<"row", usize> row;
            auto column = k % lit<tile_depth>;
            auto source = select(lit<reorders>, k - column + part_at(column) * lit<P::part> + place_at(column), k);
            return over(k, padded.shape(1_c), row, padded.shape(0_c), padded(row, k) = cast<To>(x(row, source)));
        }));
    }

    // Calls `run(rows)` with a copy of x whose rows are aligned, and whole `step`s.
    template <class To, int step, bool reorders> static constexpr auto with_copy(auto run) {
        Let<"room", To[]> room;
        auto pitch = div_ceil(x.shape(1_c), lit<step>) * lit<step>;
        auto copy = [=](auto padded) { return block(launch(pad<To, reorders>(), x, padded), run(padded)); };
        return block(room = scratch<To>(x.shape(0_c) * pitch),
            let(as_tensor(room, x.shape(0_c), pitch, pitch, 1_c), copy));
    }

    static constexpr auto checked(auto suits, auto body) {
        return steps([=](X, Weights weights, Output, Gated, Accumulates, MayRound, Extra...) {
            return when(suits,
                expects(output.shape(0_c) == x.shape(0_c),
                    expects(weights.len() == panels() * lit<panel_rows> * P::row_words(x.shape(1_c)),
                        if_(output.len() != 0_c, body))));
        });
    }

    // The depth is cut into as many parts as give each SM its `resident` cubes.
    template <Sides sides, bool shares, int resident> static constexpr auto in_tiles(auto suits) {
        Let<"sums", f32[]> sums;
        Let<"parts", usize> parts;
        auto cubes = div_ceil(x.shape(0_c), lit<sides.rows>) * div_ceil(results(), lit<sides.columns>);
        auto turns = div_ceil(x.shape(1_c), lit<sides.depth>);
        auto pitch = panels() * lit<panel_rows>;
        auto size = x.shape(0_c) * pitch;
        auto run = [=](auto rows) {
            auto both = [=](auto partials) {
                return block(
                    launch(by_tensor_cores<sides, shares>(), rows, Weights{}, x.shape(1_c), parts, partials),
                    launch(join_parts(), partials, output, Gated{}, Accumulates{}, Extra{}...));
            };
            return block(parts = div_ceil(turns, div_ceil(turns, max(lit<resident> * device_cores / cubes, 1_c))),
                sums = scratch<f32>(parts * size),
                let(as_tensor(sums, parts, x.shape(0_c), pitch, size, pitch, 1_c), both));
        };
        return checked(suits && MayRound{} && x.shape(1_c) != 0_c, with_copy<Operand, sides.depth, !shares>(run));
    }

    static constexpr auto in_units(auto kernels) {
        auto run = [=](auto rows) {
            return launch(kernels, rows, Weights{}, x.shape(1_c), output, Gated{}, Accumulates{}, Extra{}...);
        };
        auto is_whole = is_in_whole_lines(x) && is_multiple_of(x.shape(1_c), lit<P::part>);
        return checked(lit<true>, if_(is_whole, run(x), with_copy<T, P::part, false>(run)));
    }

    static constexpr auto make() {
        constexpr auto is_one = x.shape(0_c) == 1_c;
        constexpr auto rows = x.shape(0_c);
        // Where a part is short, more units keep more bytes in flight.
        constexpr auto for_one_row = by_units<1, (P::part < 64 ? 2 : 4), 64>(is_one);
        constexpr auto kernels = variants(
            only_for<target::cpu>(for_speed(by_units<1, 1, 1>(is_one), by_units<8, 1, 1>(rows > 3_c)),
                by_units<2, 1, 1>(lit<true>)),
            only_for<target::gpu>(for_speed(for_one_row), by_units<4, 2, 32>(lit<true>)));
        return variants(only_for<target::cuda>(in_tiles<{64, 64, tile_depth}, false, 3>(rows > 16_c)),
            only_for<target::cuda>(in_tiles<{16, 64, tile_depth}, false, (P::part < 64 ? 8 : 4)>(rows > 1_c)),
            only_for<target::vulkan>(in_tiles<{32, 128, 64}, true, 4>(rows > 4_c)), in_units(kernels));
    }
};

}  // namespace cubex::detail::blocks::weights

namespace cubex::kernels {

/// A launcher `(x, weights, output, gated, accumulate, may_round, extra...)` for a linear layer, `x * weights^T`, whose
/// weights come from `pack_weights`. Each sum passes through `epilogue(sum, row, result, extra...)`. If the weights are
/// gated, the output has `gate(first, second)` of each two, by default SwiGLU. With `may_round`, tensor cores may take
/// both operands as bf16, or as `T` if that has 16 bits.
template <class T, class... Extra, class Format, class Epilogue = detail::blocks::Same,
    class Gate = std::remove_const_t<decltype(detail::blocks::weights::swiglu)>>
constexpr auto weight_matmul(Format, Epilogue = {}, Gate = {}) {
    return any_plane_size(detail::blocks::weights::Product<T, Format, Epilogue, Gate, Extra...>::make());
}

}  // namespace cubex::kernels
