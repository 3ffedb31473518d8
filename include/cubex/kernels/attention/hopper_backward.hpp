// The backward pass of attention on Hopper, scheduled by hand, by the method of FlashAttention-3 (Shah et al., 2024).
// A cube has 128 keys, of which each of two consumers has 64, and passes over their queries from the last.
//
// The gradient of a tile of queries is a sum over cubes. They add to it in the order of their keys, so every run gives
// the same bits. Cubes take their keys by ticket, and so the one that is waited for has always started.
#pragma once
#include <cubex/kernels/attention/backward.hpp>
#include <cubex/kernels/register_tiles.hpp>
#include <cubex/kernels/ring.hpp>

namespace cubex::detail::blocks {

// `P` is an AttentionBackward.
template <class P> struct HopperBackward {
    using T = typename P::T;
    static constexpr int size = P::size;
    static constexpr int keys = 128;
    static constexpr int rows = 8192 / size;  // the queries of a step
    static constexpr int outlet_count = size == 64 ? 2 : 1;
    // Handing a sum on to the next cube lasts longer than a turn, so that many units take turns at it.
    static constexpr int senders = 3;

    // A consumer makes 64 x 64 of the queries' gradient in a step. That has a slot, of 128 x 32 sums in the order of
    // the consumer's registers. Each step counts the cubes that have added to it, and the last count is of the tickets.
    using Slots = OutTensor<"slots", f32, 2>;
    using Counts = Out<"counts", u32>;
    using Statistics = InTensor<"statistics", f32, 2>;  // in rows of an eighth of a step
    using Together = Scalar<"together", usize>;         // the heads whose tickets take turns

    static constexpr Let<"ticket", usize> ticket{};
    static constexpr Let<"batch", usize> batch{};
    static constexpr Let<"key_head", usize> key_head{};
    static constexpr Let<"n", usize> n{};  // counts tiles of keys
    static constexpr Let<"turns", usize> turns{};
    static constexpr VarOf<"k", swizzled<T, 1, keys, size>> k{};
    static constexpr VarOf<"v", swizzled<T, 1, keys, size>> v{};
    static constexpr VarOf<"q", swizzled<T, 2, rows, size>> q{};
    static constexpr VarOf<"seed", swizzled<T, 2, rows, size>> seed{};
    static constexpr VarOf<"statistics", swizzled<f32, 2, 2, 8, rows / 8>> statistics{};
    static constexpr VarOf<"all_seeds", swizzled<T, 2, keys, rows>> all_seeds{};
    static constexpr VarOf<"shares", swizzled<f32, 2, 128, 32>> shares{};
    static constexpr VarOf<"outlets", swizzled<T, 8, outlet_count, 16, 64>> outlets{};
    static constexpr VarOf<"own_ticket", shared<u32, 1>> own_ticket{};
    static constexpr VarOf<"posted", phase_barriers<1, 1>> posted{};  // the ticket, for the senders
    static constexpr VarOf<"noted", phase_barriers<1, senders>> noted{};
    static constexpr VarOf<"shared_out", phase_barriers<2 * senders, 4>> shared_out{};
    static constexpr VarOf<"sent", phase_barriers<2, 1>> sent{};
    static constexpr VarOf<"scores", accumulator<f32, 16, rows>> scores{};
    static constexpr VarOf<"slopes", accumulator<f32, 16, rows>> slopes{};
    static constexpr VarOf<"weights", fragment_a<T, 16, rows>> weights{};
    static constexpr VarOf<"seeds", fragment_a<T, 16, rows>> seeds{};
    static constexpr VarOf<"by_query", accumulator<f32, 16, 64>> by_query{};
    static constexpr VarOf<"by_key", accumulator<f32, 16, size>> by_key{};
    static constexpr VarOf<"by_value", accumulator<f32, 16, size>> by_value{};
    static constexpr Var<"share_count", u32> share_count{};
    static constexpr Var<"ticket_count", u32> ticket_count{};

    static constexpr auto steps_of_head() { return div_ceil(P::queries(), lit<rows>); }
    static constexpr auto key_tiles() { return div_ceil(P::keys(), lit<keys>); }
    static constexpr auto key_heads() { return P::key.shape(0_c) * P::key.shape(1_c); }
    static constexpr auto tickets() { return key_heads() * key_tiles(); }
    static constexpr auto first_query(auto key) {
        return select(P::causal, saturating_sub(key + P::queries(), P::keys()), 0_c);
    }
    static constexpr auto step_of_turn(auto turn) { return steps_of_head() - 1_c - turn / P::group(); }
    static constexpr auto head_of_turn(auto turn) { return key_head * P::group() + turn % P::group(); }

    static constexpr auto with_ticket(auto... statements) {
        auto before = ticket / (Together{} * key_tiles()) * Together{};
        auto members = min(Together{}, key_heads() - before);
        auto rest = ticket - before * key_tiles();
        return block(n = rest / members,
            batch = (before + rest % members) / P::key.shape(1_c),
            key_head = (before + rest % members) % P::key.shape(1_c),
            turns = (steps_of_head() - first_query(n * lit<keys>) / lit<rows>)*P::group(),
            statements...);
    }

    static constexpr auto produce(auto key_ring, auto query_ring) {
        Let<"turn", usize> turn;
        auto post = [](auto number) {
            return block(wait_phases(noted[0_c], ticket_count), own_ticket[0_c] = number, arrive(posted[0_c]),
                ticket_count += 1_c);
        };
        auto load_keys = key_ring.fill([=](auto, auto full) {
            auto load = [=](auto array, auto x) {
                return load_tile_async(tile_of<keys, size>(array, 0_c, 0_c, 0_c), full[0_c], x, batch, key_head,
                    n * lit<keys>, 0_c);
            };
            return block(post(cast<u32>(ticket)),
                arrive_expecting(full[0_c], lit<4 * keys * size>),
                load(k, P::key),
                load(v, P::value));
        });
        auto load_queries = query_ring.fill([=](auto stage, auto full) {
            auto load = [=](auto array, auto x) {
                return load_tile_async(tile_of<rows, size>(array, stage, 0_c, 0_c), full[stage], x, batch,
                    head_of_turn(turn), step_of_turn(turn) * lit<rows>, 0_c);
            };
            auto load_statistic = [=](auto which) {
                auto start = ((batch * P::heads() + head_of_turn(turn)) * 2_c + which) * P::pitch(P::queries());
                return load_tile_async(tile_of<8, rows / 8>(statistics, stage, which, 0_c, 0_c), full[stage],
                    Statistics{}, start / lit<rows / 8> + step_of_turn(turn) * 8_c, 0_c);
            };
            return block(arrive_expecting(full[stage], lit<4 * rows * size + 8 * rows>),
                load(q, P::query),
                load(seed, typename P::Seed{}),
                load_statistic(0_c),
                load_statistic(1_c));
        });
        // The first queries may be loaded while the last keys are still in use.
        return block(var(ticket_count = 0_c),
            loop(ticket = cast<usize>(atomic_add(Counts{}[Counts{}.len() - 1_c], 1_c)),
                if_(ticket >= tickets(), break_),
                with_ticket(for_(turn, range(turns), load_queries, if_(turn == 0_c, load_keys)))),
            key_ring.fill([=](auto, auto full) { return block(post(limits<u32>::max), arrive(full[0_c])); }));
    }

    static constexpr auto send_shares(auto sender) {
        Let<"turn", usize> turn;
        Let<"step", usize> step;
        Let<"group", u32> group;
        Var<"next", usize> next;  // of this ticket's turns
        auto share = tile_of<128, 32>(shares, group, 0_c, 0_c);
        auto row = (2_c * step + group) * 128_c;
        auto send = block(step = (batch * P::heads() + head_of_turn(turn)) * steps_of_head() + step_of_turn(turn),
            if_(n != 0_c, while_(atomic_load(Counts{}[step], order::acquire) != n, block())),
            share_count += 1_c,
            unroll(group, range(2_c),
                wait_phases(shared_out[2_c * sender + group], share_count),
                if_(n == 0_c, store_tile_async(share, Slots{}, row, 0_c), add_tile_async(share, Slots{}, row, 0_c)),
                wait_stores<0>,
                arrive(sent[group])),
            wait_written,
            atomic_store(Counts{}[step], cast<u32>(n + 1_c), order::release));
        return block(var(share_count = 0_c, ticket_count = 0_c, next = sender),
            loop(ticket_count += 1_c,
                wait_phases(posted[0_c], ticket_count),
                ticket = cast<usize>(own_ticket[0_c]),
                arrive(noted[0_c]),
                if_(ticket >= tickets(), break_),
                with_ticket(for_(turn, range(next, turns, lit<senders>), send),
                    next = (next + lit<senders - 1> * turns) % lit<senders>)));
    }

    static constexpr auto share_out(auto group) {
        Let<"i", u32> i;
        auto member = unit_pos % lit<group_units>;
        auto share = as_lines<4>(tile_of<128, 32>(shares, group, 0_c, 0_c));
        return block(wait_phases(sent[group], share_count),
            unroll(i, range(8_c),
                share.unchecked(i * 16_c + member / 8_c, member % 8_c) =
                    line(by_query[4_c * i], by_query[4_c * i + 1_c], by_query[4_c * i + 2_c], by_query[4_c * i + 3_c])),
            sync_plane,
            if_(unit_pos_plane == 0_c, arrive(shared_out[share_count % lit<senders> * 2_c + group])),
            share_count += 1_c);
    }

    // Runs `visit(i, statistic)` for each of this unit's scores.
    static constexpr auto with_statistic(auto stage, auto which, auto visit) {
        Let<"i", u32> i;
        Let<"j", u32> j;
        Let<"pair", Line<f32, 2>> pair;
        constexpr auto width = lit<rows / 8>;
        return unroll(i, range(lit<rows / 8>),
            pair = as_lines<2>(tile_of<8, rows / 8>(statistics, stage, which, 0_c, 0_c))
                .unchecked(i * 8_c / width, i * 8_c % width / 2_c + unit_pos_plane % 4_c),
            unroll(j, range(4_c), visit(4_c * i + j, pair[j % 2_c])));
    }

    static constexpr auto mask(auto plane, auto top) {
        Let<"hidden", Line<usize, 2>> hidden;
        auto key = n * lit<keys> + 16_c * plane + line(fragment_row(scores, 0_c), fragment_row(scores, 2_c));
        auto unseeing = saturating_sub(first_query(key), top + fragment_column(scores, 0_c));
        return block(hidden = select(key < P::keys(), unseeing, lit<rows>),
            each_element(scores, [=](auto i, auto slot, auto offset) {
                return scores[i] = select(offset < hidden[slot], 0_c, scores[i]);
            }));
    }

    // The queries' gradient needs the seeds of both consumers. It is made a turn late, so that neither waits.
    static constexpr auto start_by_query(auto seed_ring, auto group) {
        return seed_ring.take([=](auto stage) {
            return multiply_async(by_query,
                transposed(tile_of<keys, 64>(all_seeds, stage, 0_c, pick<size == 64>(group, 0_c))),
                tile_of<keys, 64>(k, 0_c, 0_c, pick<size == 64>(0_c, group)));
        });
    }

    template <bool is_first, bool is_masked>
    static constexpr auto take_turn(auto query_ring, auto seed_ring, auto group, auto plane, auto turn) {
        Let<"i", u32> i;
        // Under a branch, ptxas would mask every turn.
        auto hide = pick<is_masked>(mask(plane, step_of_turn(turn) * lit<rows>), block());
        auto publish = seed_ring.fill([=](auto stage, auto) {
            auto own = as_lines<2>(tile_of<16, rows>(all_seeds, stage, plane, 0_c));
            return unroll(i, range(0_c, lit<rows / 2>, 2_c),
                own.unchecked(fragment_row(slopes, i), fragment_column(slopes, i) / 2_c) =
                    cast<T>(line(slopes[i], slopes[i + 1_c])));
        });
        auto work = [=](auto stage) {
            auto of_step = [=](auto array) { return tile_of<rows, size>(array, stage, 0_c, 0_c); };
            auto start_own = block(multiply_add_async(by_value, weights, of_step(seed)),
                multiply_add_async(by_key, seeds, of_step(q)));
            auto with_queries = block(var(by_query),
                start_by_query(seed_ring, group),
                start_own,
                wait_products<2>,
                seed_ring.release(1_c),
                share_out(group),
                wait_products<0>);
            return block(var(weights, seeds),
                block(var(scores, slopes),
                    multiply_async(scores, tile_of<64, size>(k, 0_c, group, 0_c), transposed(of_step(q))),
                    multiply_async(slopes, tile_of<64, size>(v, 0_c, group, 0_c), transposed(of_step(seed))),
                    wait_products<1>,
                    with_statistic(stage, 0_c, [](auto own, auto power) {
                        return scores[own] = fast::exp2(fma(scores[own], P::exponent_scale(), -power));
                    }),
                    hide, wait_products<0>, with_statistic(stage, 1_c, [](auto own, auto mean) {
                        return slopes[own] = scores[own] * (slopes[own] - mean);
                    }),
                    cast_fragment(weights, scores), cast_fragment(seeds, slopes), publish, seed_ring.announce(1_c)),
                pick<is_first>(block(start_own, wait_products<0>), with_queries));
        };
        return block(query_ring.take(work), query_ring.release(1_c));
    }

    // A plane's 16 rows leave through shared memory, 64 columns at a time. `nth` counts the gradients.
    static constexpr auto store(auto sums, auto factor, auto to, auto nth, auto plane) {
        Let<"part", u32> part;
        Let<"i", u32> i;
        auto outlet = tile_of<16, 64>(outlets, plane, nth % lit<outlet_count>, 0_c, 0_c);
        auto first = part * 32_c + i;
        return unroll(part, range(lit<size / 64>),
            wait_stores<outlet_count - 1>,
            sync_plane,
            unroll(i, range(0_c, 32_c, 2_c),
                as_lines<2>(outlet).unchecked(fragment_row(sums, i), fragment_column(sums, i) / 2_c) =
                    cast<T>(line(sums[first], sums[first + 1_c]) * factor)),
            sync_plane,
            if_(unit_pos_plane == 0_c,
                store_tile_async(outlet, to, batch, key_head, n * lit<keys> + 16_c * plane, part * 64_c)));
    }

    static constexpr auto consume(auto key_ring, auto query_ring, auto seed_ring, auto group) {
        Let<"turn", usize> turn;
        Let<"unmasked", usize> unmasked;
        auto plane = 4_c * group + plane_pos % 4_c;
        auto last_key = n * lit<keys> + 64_c * group + 63_c;
        auto seeing_all = div_ceil(first_query(last_key), lit<rows>);
        auto work = with_ticket(var(by_key, by_value),
            fill_fragment(by_key, 0_c),
            fill_fragment(by_value, 0_c),
            unmasked = select(last_key < P::keys(), saturating_sub(steps_of_head(), seeing_all) * P::group(), 0_c),
            take_turn<true, true>(query_ring, seed_ring, group, plane, cast<usize>(0_c)),
            for_(turn, range(1_c, unmasked), take_turn<false, false>(query_ring, seed_ring, group, plane, turn)),
            for_(turn, range(max(unmasked, 1_c), turns),
                take_turn<false, true>(query_ring, seed_ring, group, plane, turn)),
            var(by_query),
            start_by_query(seed_ring, group),
            wait_products<0>,
            seed_ring.release(1_c),
            key_ring.release(1_c),
            share_out(group),
            store(by_value, 1_c, typename P::ByValue{}, 0_c, plane),
            store(by_key, P::scale, typename P::ByKey{}, 1_c, plane));
        return block(var(share_count = 0_c),
            loop(key_ring.take([](auto) { return block(); }),
                ticket = assume_uniform(cast<usize>(plane_broadcast_first(own_ticket[0_c]))),
                if_(ticket >= tickets(), break_),
                work),
            wait_stores<0>);
    }

    static constexpr auto with_rings(auto... rings) {
        if constexpr (sizeof...(rings) == 3) {
            auto feed = [](auto key_ring, auto query_ring, auto) {
                return if_(unit_pos_plane == 0_c,
                    if_(plane_pos == 0_c, produce(key_ring, query_ring), send_shares(plane_pos - 1_c)));
            };
            return with_roles<2, (size == 64 ? 24 : 40)>([=] { return feed(rings...); },
                [=](auto group) { return consume(rings..., group); });
        } else {
            constexpr RingShape shapes[] = {{1, 2}, {2, 2}, {.stages = 2, .consumers = 2, .arrivals = 8}};
            return with_ring<shapes[sizeof...(rings)]>([=](auto ring) { return with_rings(rings..., ring); });
        }
    }

    using Passed = decltype(typename P::Operands{} + List<typename P::Seed, typename P::ByKey, typename P::ByValue,
                                                         typename P::Scale, typename P::Causal>{});

    static constexpr auto for_keys() {
        Let<"cube", usize> cube_number;
        auto body = over_cubes(cube_number, min(tickets(), device_cores),
            var(k, v, q, seed, all_seeds, shares, outlets, statistics, own_ticket, posted, noted, shared_out, sent),
            with_rings());
        return strided(kernel(cube<3 * group_units>, plane<32>,
            taking_all(Passed{} + List<Statistics, Slots, Counts, Together>{}, body)));
    }

    // A cube takes a slot, and a unit 8 columns of two rows.
    static constexpr auto for_queries() {
        using Four = Line<f32, 4>;
        return strided(kernel(cube<256>, [](In<"slots", Four> slots, typename P::Scale scale, typename P::ByQuery to) {
            Let<"half", usize> half;
            Let<"head", usize> head;
            Let<"lower", u32> lower;
            auto first = ((batch * to.shape(1_c) + head) * 2_c * div_ceil(to.shape(2_c), lit<rows>) + half) * 1024_c +
                         unit_pos % 8_c * 128_c + unit_pos / 8_c * 4_c;
            auto row = pick<size == 64>(half, half / 2_c) * 64_c + unit_pos / 64_c * 16_c + unit_pos / 8_c % 8_c +
                       8_c * lower;
            auto column = pick<size == 64>(0_c, half % 2_c * 64_c) + unit_pos % 8_c * 8_c;
            auto place = P::start(to, batch, head) + row * to.stride(2_c) + column;
            auto sums = make_line<8>([=](auto lane) { return slots[first + lane / 2_c][2_c * lower + lane % 2_c]; });
            return over_cubes(half, 2_c * div_ceil(to.shape(2_c), lit<rows>), head, to.shape(1_c), batch, to.shape(0_c),
                unroll(lower, range(2_c),
                    if_(row < to.shape(2_c) && column < to.shape(3_c),
                        as_lines<8>(to.storage())[place / 8_c] = cast<T>(std::move(sums) * scale))));
        }));
    }

    static constexpr auto make() {
        Let<"slots", f32[]> slots;
        Let<"counts", u32[]> counts;
        auto slot_count = P::query.shape(0_c) * P::heads() * steps_of_head() * 2_c;
        auto are_mapped = [](auto... all) {
            return ((has_lines<8, 3>(all) && is_aligned_to<16>(all) && all.storage().len() < 0x8000'0000_c) && ...);
        };
        auto suits = P::is_plain() && P::queries() >= 64_c && P::keys() >= select(P::causal, P::queries(), 64_c) &&
                     P::query.len() != 0_c && slot_count < 0x8'0000_c &&
                     are_mapped(P::query, P::key, P::value, typename P::Seed{}, typename P::ByQuery{},
                         typename P::ByKey{}, typename P::ByValue{});
        // Neighbouring tiles of one head then start some turns apart, and seldom wait.
        auto together = min(div_ceil(5_c * device_cores, steps_of_head() * P::group()), key_heads());
        return P::with_statistics(suits, [=](auto all) {
            return block(slots = scratch<f32>(slot_count * 4096_c),
                counts = scratch<u32>(slot_count / 2_c + 1_c),
                launch(clear<u32>, counts),
                launch_with(for_keys(), Passed{},
                    as_tensor(all, all.len() / lit<rows / 8>, lit<rows / 8>, lit<rows / 8>, 1_c),
                    as_tensor(slots, slot_count * 128_c, 32_c, 32_c, 1_c), counts, together),
                launch(for_queries(), slots, P::scale, typename P::ByQuery{}));
        });
    }
};

}  // namespace cubex::detail::blocks
