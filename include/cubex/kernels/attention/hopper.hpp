// Attention on Hopper, scheduled by hand, by the method of FlashAttention-3 (Shah et al., 2024). Each consumer has 64
// queries. It starts the scores of one block of keys together with the values of the last, and works out its softmax
// while the next consumer has the tensor cores.
#pragma once
#include <cubex/kernels/attention/problem.hpp>
#include <cubex/kernels/register_tiles.hpp>
#include <cubex/kernels/ring.hpp>

namespace cubex::detail::blocks {

template <class P> struct HopperAttention {
    using T = typename P::T;
    using Pair = Line<f32, 2>;  // one for each of a unit's rows
    static constexpr int size = P::size;
    static constexpr int groups = size == 64 ? 3 : 2;
    static constexpr int stages = size == 64 ? 4 : 2;
    static constexpr int rows = 64 * groups;
    static constexpr int keys = 128;

    static constexpr Let<"batch", usize> batch{};
    static constexpr Let<"head", usize> head{};
    static constexpr Let<"top", usize> top{};        // the cube's first query
    static constexpr Let<"row", usize> row{};        // and this plane's
    static constexpr Let<"blocks", usize> blocks{};  // of keys
    static constexpr VarOf<"q", swizzled<T, 1, rows, size>> q{};
    static constexpr VarOf<"k", swizzled<T, stages, keys, size>> k{};
    static constexpr VarOf<"v", swizzled<T, stages, keys, size>> v{};
    static constexpr VarOf<"outlets", swizzled<T, std::size_t{4} * groups, size / 64, 16, 64>> outlets{};
    static constexpr VarOf<"scores", accumulator<f32, 16, keys>> scores{};
    static constexpr VarOf<"weights", fragment_a<T, 16, keys>> weights{};
    static constexpr VarOf<"sums", accumulator<f32, 16, size>> sums{};
    static constexpr Var<"peak", Pair> peak{};
    static constexpr Var<"total", Pair> total{};

    static constexpr auto tiles_of_head() { return div_ceil(P::queries(), lit<rows>); }
    static constexpr auto tiles() { return P::query.shape(0_c) * P::heads() * tiles_of_head(); }

    // Causal tiles differ in cost, so cubes take them in rounds that go back and forth.
    static constexpr auto each_tile(auto work) {
        Let<"round", usize> round;
        auto index = round * cube_count_x + select(round % 2_c == 0_c, cube_pos_x, cube_count_x - 1_c - cube_pos_x);
        return for_(round, range(div_ceil(tiles(), cube_count_x)),
            if_(index < tiles(),
                block(batch = index / tiles_of_head() / P::heads(),
                    head = index / tiles_of_head() % P::heads(),
                    top = (tiles_of_head() - 1_c - index % tiles_of_head()) * lit<rows>,
                    blocks = max(div_ceil(P::visible(top + lit<rows - 1>), lit<keys>), 1_c),
                    work)));
    }

    // Fills a ring's next stage with `height` rows of a tensor.
    template <int height> static constexpr auto load(auto ring, auto array, auto x, auto of_head, auto position) {
        return ring.fill([=](auto stage, auto full) {
            auto tile = tile_of<height, size>(array, stage, 0_c, 0_c);
            return block(arrive_expecting(full[stage], lit<height * size * 2>),
                load_tile_async(tile, full[stage], x, batch, of_head, position, 0_c));
        });
    }

    // The last keys go first, since only they may be masked.
    static constexpr auto produce(auto q_ring, auto k_ring, auto v_ring) {
        Let<"n", usize> n;
        return if_(unit_pos == 0_c,
            each_tile(block(load<rows>(q_ring, q, P::query, head, top),
                for_(n, reversed(range(blocks)),
                    load<keys>(k_ring, k, P::key, P::key_head(head), n * lit<keys>),
                    load<keys>(v_ring, v, P::value, P::key_head(head), n * lit<keys>)))));
    }

    // Consumers pass the tensor cores round, at a named barrier each.
    static constexpr auto wait_turn(auto group) { return sync_units<2 * group_units>(group); }
    static constexpr auto pass_turn(auto group) { return arrive_units<2 * group_units>((group + 1_c) % lit<groups>); }

    // Hides the scores of a block that this unit's rows do not see.
    static constexpr auto mask(auto number) {
        Let<"seen", Line<usize, 2>> seen;
        auto visible = line(P::visible(row + fragment_row(scores, 0_c)), P::visible(row + fragment_row(scores, 2_c)));
        return block(seen = saturating_sub(saturating_sub(visible, number * lit<keys>), fragment_column(scores, 0_c)),
            each_element(scores, [=](auto i, auto slot, auto offset) {
                return scores[i] = select(offset < seen[slot], scores[i], limits<f32>::neg_infinity);
            }));
    }

    // Turns scores into weights. Gives the factor by which the earlier ones have shrunk.
    //
    // One fma scales a score and takes away the scaled peak. The rounding of that would show in the weights where it is
    // large, so there the peak is taken away first.
    static constexpr auto weigh() {
        Let<"highest", Pair> highest;
        Let<"shrink", Pair> shrink;
        Let<"is_large", Line<bool, 2>> is_large;
        Let<"offset", Pair> offset;
        constexpr auto higher = fn([](auto a, auto b) { return max(a, b); });
        return block(highest = max(peak, join_rows(join_own(scores, higher), higher)),
            shrink = fast::exp2((peak - highest) * P::exponent_scale()),
            is_large = !(abs(highest * P::exponent_scale()) < 1024_c),
            offset = lit<P::gain> - select(is_large, 0_c, highest) * P::exponent_scale(),
            if_(any(is_large), each_element(scores, [=](auto i, auto slot, auto /*column*/) {
                return scores[i] -= select(is_large[slot], highest[slot], 0_c);
            })),
            each_element(scores, [=](auto i, auto slot, auto /*column*/) {
                return scores[i] = fast::exp2(fma(scores[i], P::exponent_scale(), offset[slot]));
            }),
            peak = highest, total = total * shrink + join_own(scores, plus), shrink);
    }

    // For the backward pass, if the problem has one.
    static constexpr auto leave_log_sums(auto totals) {
        if constexpr (requires { P::log_sums; }) {
            Let<"slot", u32> slot;
            return if_(unit_pos_plane % 4_c == 0_c,
                unroll(slot, range(2_c),
                    P::log_sums(batch, head, row + fragment_row(sums, 2_c * slot)) =
                        peak[slot] * typename P::Scale{} +
                        (log2(totals[slot]) - lit<P::gain>)*lit<std::numbers::ln2>));
        } else {
            return block();
        }
    }

    // Leaves `sums` as the result. Products end in the order in which they start, and each stage is released once the
    // product that reads it has ended.
    static constexpr auto attend(auto q_ring, auto k_ring, auto v_ring, auto group) {
        Let<"factor", Pair> factor;
        Let<"part", u32> part;
        Let<"n", usize> n;
        auto start_scores = k_ring.take([=](auto stage) {
            return block(wait_turn(group),
                multiply_async(scores, tile_of<64, size>(q, 0_c, group, 0_c),
                    transposed(tile_of<keys, size>(k, stage, 0_c, 0_c))));
        });
        auto start_sums = v_ring.take([=](auto stage) {
            return multiply_add_async(sums, weights, tile_of<keys, size>(v, stage, 0_c, 0_c));
        });
        auto scale_sums = each_element(sums, [=](auto i, auto slot, auto /*column*/) {
            return sums[i] *= factor[slot];
        });
        auto whole_blocks = min(P::visible(top) / lit<keys>, blocks - 1_c);
        auto is_masked = part == 0_c;
        auto numbers = range(select(is_masked, whole_blocks, 0_c), select(is_masked, blocks - 1_c, whole_blocks));
        return block(var(scores, weights, peak = fill<2>(limits<f32>::min), total = empty<Pair>()),
            fill_fragment(sums, 0_c),
            q_ring.take([](auto /*stage*/) { return block(); }),
            block(start_scores,
                pass_turn(group),
                wait_products<0>,
                k_ring.release(1_c),
                mask(blocks - 1_c),
                factor = weigh(),
                cast_fragment(weights, scores)),
            unroll(part, range(2_c),
                for_(n, reversed(numbers),
                    start_scores,
                    start_sums,
                    pass_turn(group),
                    wait_products<1>,  // the scores, while the sums run on
                    k_ring.release(1_c),
                    if_(is_masked, mask(n)),
                    factor = weigh(),
                    wait_products<0>,
                    v_ring.release(1_c),
                    scale_sums,
                    cast_fragment(weights, scores))),
            q_ring.release(1_c),
            start_sums,
            total = join_rows(total, plus),
            factor = share_of(total),
            leave_log_sums(total),
            wait_products<0>,
            v_ring.release(1_c),
            scale_sums);
    }

    // A plane's 16 rows leave through shared memory, 64 columns at a time. Each part has an outlet of its own, which is
    // free once the last tile's store has read it.
    static constexpr auto store(auto plane) {
        Let<"part", u32> part;
        Let<"i", u32> i;
        auto outlet = tile_of<16, 64>(outlets, plane, part, 0_c, 0_c);
        auto first = part * 32_c + i;
        return unroll(part, range(lit<size / 64>),
            wait_stores<size / 64 - 1>,
            sync_plane,
            unroll(i, range(0_c, 32_c, 2_c),
                as_lines<2>(outlet).unchecked(fragment_row(sums, i), fragment_column(sums, i) / 2_c) =
                    line(cast<T>(sums[first]), cast<T>(sums[first + 1_c]))),
            sync_plane,
            if_(unit_pos_plane == 0_c, store_tile_async(outlet, P::output, batch, head, row, part * 64_c)));
    }

    // The last consumer gives the first its first turn, and so one is left over.
    static constexpr auto consume(auto q_ring, auto k_ring, auto v_ring, auto group) {
        auto plane = 4_c * group + plane_pos % 4_c;
        return block(if_(group == lit<groups - 1>, pass_turn(group)),
            each_tile(block(var(sums), row = top + 16_c * plane, attend(q_ring, k_ring, v_ring, group), store(plane))),
            if_(group == 0_c, wait_turn(group)),
            wait_stores<0>);
    }

    static constexpr auto with_rings(auto... rings) {
        if constexpr (sizeof...(rings) == 3) {
            return with_roles<groups, groups == 2 ? 40 : 32>([=] { return produce(rings...); },
                [=](auto group) { return consume(rings..., group); });
        } else {
            constexpr RingShape shape{sizeof...(rings) == 0 ? 1 : stages, groups};
            return with_ring<shape>([=](auto ring) { return with_rings(rings..., ring); });
        }
    }

    template <class... More> static constexpr auto make(auto suits) {
        Let<"cube", usize> cube_number;
        auto body = over_cubes(cube_number, min(tiles(), device_cores), var(outlets, q, k, v), with_rings());
        return kernel(cube<group_units * (1 + groups)>, plane<32>,
            P::template taking<More...>([=] { return when(suits, body); }));
    }
};

}  // namespace cubex::detail::blocks
