// Attention on Hopper, by the method of FlashAttention-3 (Shah et al., 2024). Each consumer has 64 queries. It starts
// the scores of one block of keys together with the values of the last, and works out its softmax while the next
// consumer has the matrix unit.
#pragma once
#include <cubex/kernels/attention/problem.hpp>
#include <cubex/kernels/products/hopper.hpp>

namespace cubex::detail::blocks {

template <class P, int groups = P::size == 64 ? 3 : 2, int keys = 128, int stages = P::size == 64 ? 4 : 2>
struct HopperAttention {
    using T = typename P::T;
    static constexpr int size = P::size;
    static constexpr int rows = 64 * groups;
    using Out = Outlet<T, groups, size>;

    static constexpr auto tiles_of_head() { return div_ceil(P::queries(), lit<rows>); }
    static constexpr auto tiles() { return P::query.shape(0_c) * P::heads() * tiles_of_head(); }

    // Runs `visit(batch, head, first query, blocks of keys)` for this cube's tiles. Causal ones differ in cost, so
    // cubes take them in rounds that go back and forth.
    static constexpr auto each_tile(auto visit) {
        return for_(range(div_ceil(tiles(), cube_count_x)), [=](auto round) {
            auto index = round * cube_count_x + select(round % 2_c == 0_c, cube_pos_x, cube_count_x - 1_c - cube_pos_x);
            auto matrix = index / tiles_of_head();
            auto top = (tiles_of_head() - 1_c - index % tiles_of_head()) * lit<rows>;
            auto blocks = max(div_ceil(P::visible(top + lit<rows - 1>), lit<keys>), 1_c);
            return if_(index < tiles(), let(matrix / P::heads(), matrix % P::heads(), top, blocks, visit));
        });
    }

    // A ring with its stages, each of `height` rows of a tensor.
    template <int height, class Ring, class Array> struct Feed : Ring {
        static constexpr auto load(auto x, auto batch, auto head, auto position) {
            return Ring::fill([=](auto stage, auto full) {
                return block(arrive_expecting(full[stage], lit<height * size * 2>),
                    load_tile_async(tile_of<height, size>(Array{}, stage, 0_c, 0_c),
                        full[stage],
                        x,
                        batch,
                        head,
                        position,
                        0_c));
            });
        }
        static constexpr auto take(auto use) {
            return Ring::take([=](auto stage) { return use(tile_of<height, size>(Array{}, stage, 0_c, 0_c)); });
        }
        static constexpr auto array() { return Array{}; }
    };

    template <int count, int height> static constexpr auto with_feed(auto body) {
        return let(swizzled<T, count, height, size>, [=](auto array) {
            return with_ring<RingShape{count, groups}>(
                [=](auto ring) { return body(Feed<height, decltype(ring), decltype(array)>{}); });
        });
    }

    // The last keys go first, since only they may be masked.
    static constexpr auto produce(auto q, auto k, auto v) {
        return if_(unit_pos == 0_c, each_tile([=](auto batch, auto head, auto top, auto blocks) {
            return block(q.load(P::query, batch, head, top), for_(reversed(range(blocks)), [=](auto i) {
                return block(k.load(P::key, batch, P::key_head(head), i * lit<keys>),
                    v.load(P::value, batch, P::key_head(head), i * lit<keys>));
            }));
        }));
    }

    // Consumers pass the matrix unit round.
    static constexpr auto wait_turn(auto group) { return sync_units<2 * group_units>(group); }
    static constexpr auto pass_turn(auto group) { return arrive_units<2 * group_units>((group + 1_c) % lit<groups>); }

    // Hides the scores from `seen` on, which counts from the block's first key for each of this unit's rows.
    static constexpr auto mask = fn([](auto scores, auto seen) {
        return let(saturating_sub(seen, fragment_column(scores, 0_c)), [=](auto own) {
            return each_element(scores, [=](auto i, auto slot, auto offset) {
                return scores[i] = select(offset < own[slot], scores[i], limits<f32>::neg_infinity);
            });
        });
    });

    // Turns scores into weights. Gives the factor by which the earlier ones have shrunk.
    //
    // One fma scales a score and takes away the scaled peak. The rounding of that would show in the weights where it is
    // large, so there the peak is taken away first.
    static constexpr auto weigh = fn([](auto scores, auto peak, auto total) {
        constexpr auto higher = fn([](auto a, auto b) { return max(a, b); });
        return let(
            max(peak, join_rows(join_own(scores, higher), higher)),
            [=](auto top) { return fast::exp2((peak - top) * P::exponent_scale()); },
            [=](auto top, auto) { return !(abs(top * P::exponent_scale()) < 1024_c); },
            [=](auto top, auto, auto is_large) {
                return lit<P::gain(14)> - select(is_large, 0_c, top) * P::exponent_scale();
            },
            [=](auto top, auto shrink, auto is_large, auto offset) {
                return block(if_(any(is_large),
                                 each_element(scores,
                                     [=](auto i, auto slot, auto) {
                                         return scores[i] -= select(is_large[slot], top[slot], 0_c);
                                     })),
                    each_element(scores,
                        [=](auto i, auto slot, auto) {
                            return scores[i] =
                                       fast::exp2(fma(scores[i], P::exponent_scale(), offset[slot]));
                        }),
                    peak = top,
                    total = total * shrink + join_own(scores, plus),
                    shrink);
            });
    });

    // `row` is the first of this plane's. Leaves `sums` as the result.
    static constexpr auto attend(auto q, auto k, auto v, auto group, auto top, auto row, auto blocks, auto sums) {
        return let(
            accumulator<f32, 16, keys>,
            fragment_a<T, 16, keys>,
            var(fill<2>(limits<f32>::min)),
            var(empty<Line<f32, 2>>()),
            [=](auto scores, auto weights, auto peak, auto total) {
                auto start_scores = [=] {
                    return k.take([=](auto tile) {
                        return block(
                            wait_turn(group),
                            multiply_async(scores, tile_of<64, size>(q.array(), 0_c, group, 0_c), transposed(tile)));
                    });
                };
                auto start_sums = [=] {
                    return v.take([=](auto tile) { return multiply_add_async(sums, weights, tile); });
                };
                auto scale_sums = [=](auto by) {
                    return each_element(sums, [=](auto i, auto slot, auto) { return sums[i] *= by[slot]; });
                };
                auto seen =
                    line(P::visible(row + fragment_row(scores, 0_c)), P::visible(row + fragment_row(scores, 2_c)));
                auto mask_block = [=](auto i) { return mask(scores, saturating_sub(seen, i * lit<keys>)); };

                auto first_block = block(
                    q.take([](auto) { return block(); }),
                    start_scores(),
                    pass_turn(group),
                    wait_products<0>,
                    k.release(1_c),
                    mask_block(blocks - 1_c),
                    let(weigh(scores, ref(peak), ref(total)), [=](auto) { return cast_fragment(weights, scores); }));
                auto next_block = [=](auto i, auto is_masked) {
                    return block(start_scores(),
                        start_sums(),
                        pass_turn(group),
                        wait_products<1>,
                        k.release(1_c),
                        if_(is_masked, mask_block(i)),
                        let(weigh(scores, ref(peak), ref(total)), [=](auto shrink) {
                            return block(wait_products<0>,
                                v.release(1_c),
                                scale_sums(shrink),
                                cast_fragment(weights, scores));
                        }));
                };
                auto whole_blocks = min(P::visible(top) / lit<keys>, blocks - 1_c);
                auto other_blocks = unroll(range(2_c), [=](auto part) {
                    auto is_masked = part == 0_c;
                    return for_(reversed(range(select(is_masked, whole_blocks, 0_c),
                                    select(is_masked, blocks - 1_c, whole_blocks))),
                        [=](auto i) { return next_block(i, is_masked); });
                });
                return block(fill_fragment(sums, 0_c),
                    std::move(first_block),
                    std::move(other_blocks),
                    q.release(1_c),
                    start_sums(),
                    let(share_of(join_rows(total, plus)), [=](auto share) {
                        return block(wait_products<0>, v.release(1_c), scale_sums(share));
                    }));
            });
    }

    static constexpr auto consume(auto q, auto k, auto v, auto staging, auto group) {
        auto work = each_tile([=](auto batch, auto head, auto top, auto blocks) {
            return let(accumulator<f32, 16, size>, top + 16_c * Out::plane(group), [=](auto sums, auto row) {
                auto send = [=](auto tile, auto column) {
                    return if_(unit_pos_plane == 0_c, store_tile_async(tile, P::output, batch, head, row, column));
                };
                return block(attend(q, k, v, group, top, row, blocks, sums),
                    Out::drain(staging, group, sums, [=](auto i) { return cast<T>(sums[i]); }, send));
            });
        });
        return block(if_(group == lit<groups - 1>, pass_turn(group)),
            std::move(work),
            if_(group == 0_c, wait_turn(group)),
            wait_stores<0>);
    }

    static constexpr auto run() {
        return let(Out::staging, [](auto staging) {
            return with_feed<1, rows>([=](auto q) {
                return with_feed<stages, keys>([=](auto k) {
                    return with_feed<stages, keys>([=](auto v) {
                        return with_roles<groups, groups == 2 ? 40 : 32>(
                            [=] { return produce(q, k, v); },
                            [=](auto group) { return consume(q, k, v, staging, group); });
                    });
                });
            });
        });
    }

    static constexpr auto make() {
        return kernel(cube<group_units * (1 + groups)>, plane<32>, P::taking([] {
            return when(tiles() < 0x4000'0000_c,
                over_cubes(min(tiles(), device_cores), [](auto) { return run(); }));
        }));
    }
};

}  // namespace cubex::detail::blocks
