// The product of activations and packed weights, which are decoded as they are read.
#pragma once
#include <cubex/kernels/weights/in_integers.hpp>

namespace cubex::detail::blocks::weights {

template <class T, class Format, class Epilogue, class Gate, class... Extra>
struct Product : LinearLayer<T, Format, Epilogue, Gate, Extra...> {
    using L = LinearLayer<T, Format, Epilogue, Gate, Extra...>;
    using L::x, L::output, L::results, L::panels, L::leave, typename L::P, typename L::X, typename L::Output;

    static constexpr bool has_runs = P::run % 16 == 0 && is_field<decltype(Teams<L, 1, 1, 1>::decoded(depth))>;

    template <int rows, int own, int slots> static constexpr auto by_units(auto suits) {
        return Teams<L, rows, own, slots, Extra...>::in_floats(suits);
    }
    template <int rows, int own, int slots> static constexpr auto in_integers(auto suits) {
        return product_in_integers<L, rows, own, slots, Extra...>(suits && MayRound{});
    }

    // Tensor cores take the weights from the registers in which they are decoded. There a unit holds the rows r and
    // r + 8, and of each 8 columns a pair. Any order of the depth and of the results will do, so those are made two
    // neighbouring results and neighbouring weights. Its decoding then has constant shifts, and loads each word once.
    using Operand = std::conditional_t<sizeof(T) == 2, T, bf16>;
    static constexpr int held = std::min(4 * P::part, 64);  // of a row, in whole parts
    static constexpr int tile_depth = 4 * held;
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
            auto step = (turn * 4_c + part_at(column)) * lit<held / P::part> + place_at(column) / lit<P::part>;
            return cast<Operand>(P::weight(load, min(step, last_step()), place_at(column) % lit<P::part>));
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

    template <Sides sides, bool shares, int cubes> static constexpr auto by_tensor_cores() {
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
        constexpr int units = shares ? 128 : 2 * sides.columns;
        constexpr Schedule how{
            .units = units,
            .stages = 2,
            .resident = cubes,
            .hopper = false,
            .tensor_cores = true,
            .forms = Forms::nn};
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
            auto source = select(lit<reorders>, k - column + part_at(column) * lit<held> + place_at(column), k);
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
                    launch(by_tensor_cores<sides, shares, (shares ? 0 : resident)>(), rows, Weights{}, x.shape(1_c),
                        parts, partials),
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
            return launch(kernels, rows, Weights{}, x.shape(1_c), output, Gated{}, Accumulates{}, MayRound{},
                Extra{}...);
        };
        auto is_whole = is_in_whole_lines(x) && is_multiple_of(x.shape(1_c), lit<P::part>);
        return checked(lit<true>, if_(is_whole, run(x), with_copy<T, P::part, false>(run)));
    }

    static constexpr auto make() {
        constexpr auto is_one = x.shape(0_c) == 1_c;
        constexpr auto rows = x.shape(0_c);
        // The words of a long block, for four results, would not fit a unit's registers.
        constexpr bool is_long = P::parts == 1 && P::block_words > 12;
        constexpr int own = P::part == 64 && P::parts == 1 && !is_long ? 4 : 2;
        constexpr auto exact = by_units<1, own, (P::parts == 1 && !is_long ? 64 : 32)>(is_one);
        constexpr auto for_few_rows = [=] {
            if constexpr (has_runs) {
                // Where cubes are many, small ones overlap their waits better.
                constexpr auto for_one = pick<is_long>(in_integers<1, 2, 32>(is_one),
                    variants(only_for<target::cuda>(in_integers<1, 4, 32>(is_one && panels() > 4_c * device_cores)),
                        in_integers<1, 4, 64>(is_one)));
                return variants(for_one, exact, only_for<target::cuda>(in_integers<2, own, 32>(rows == 2_c)),
                    only_for<target::vulkan>(in_integers<4, 2, 32>(lit<true>)));
            } else {
                return exact;
            }
        }();
        constexpr auto kernels = variants(
            only_for<target::cpu>(for_speed(by_units<1, 1, 1>(is_one), by_units<8, 1, 1>(rows > 3_c)),
                by_units<2, 1, 1>(lit<true>)),
            only_for<target::gpu>(for_speed(for_few_rows), by_units<4, 2, 32>(lit<true>)));
        return variants(only_for<target::cuda>(in_tiles<{64, 64, tile_depth}, false, 3>(rows > 32_c)),
            only_for<target::cuda>(in_tiles<{32, 128, tile_depth}, false, 2>(rows > 16_c)),
            only_for<target::cuda>(in_tiles<{16, 64, tile_depth}, false, 4>(rows > lit<(has_runs ? 2 : 1)>)),
            only_for<target::vulkan>(in_tiles<{32, 128, 64}, true, 4>(rows > 4_c)), in_units(kernels));
    }
};

}  // namespace cubex::detail::blocks::weights

namespace cubex::kernels {

/// A linear layer, `x * weights^T`, whose weights come from `pack_weights` and are dequantised as they are read. Its
/// launcher takes `(x, weights, output, gated, accumulate, may_round, extra...)`.
///
/// Each sum passes through `epilogue(sum, row, result, extra...)`. If the weights are gated, the output has
/// `gate(first, second)` of each two, by default SwiGLU. With `may_round`, tensor cores may take both operands as bf16,
/// or as `T` if that has 16 bits; or each 16 terms of `x` may be rounded to 16 bits of their largest, for integer dot
/// products (dp4a).
template <class T, class... Extra, class Format, class Epilogue = detail::blocks::Same,
    class Gate = std::remove_const_t<decltype(detail::blocks::weights::swiglu)>>
constexpr auto weight_matmul(Format, Epilogue = {}, Gate = {}) {
    using Product = detail::blocks::weights::Product<T, Format, Epilogue, Gate, Extra...>;
    return early_launch(any_plane_size(Product::make()));
}

}  // namespace cubex::kernels
