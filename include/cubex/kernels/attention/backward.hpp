// The backward pass of attention in tiles, for every target. It makes the scores again, once for the gradients of the
// keys and the values and once for those of the queries, so that each sum belongs to one cube.
#pragma once
#include <cubex/kernels/attention/trained.hpp>

namespace cubex::detail::blocks {

template <class Problem> struct AttentionBackward : Problem {
    using P = Problem;
    using T = typename P::T;
    using Given = InTensor<"output", T, 4>;
    using LogSums = InTensor<"log_sums", f32, 3>;
    using Seed = InTensor<"output_gradient", T, 4>;
    using ByQuery = OutTensor<"query_gradient", T, 4>;
    using ByKey = OutTensor<"key_gradient", T, 4>;
    using ByValue = OutTensor<"value_gradient", T, 4>;
    using All = decltype(typename P::Operands{} + List<Given, LogSums, Seed, ByQuery, ByKey, ByValue>{} +
                         typename P::Settings{} + typename P::Gradients{});
    // For each batch and head, a row of each query's log-sum-exp as a power of two, and a row of the dot products of
    // its output with that one's gradient.
    using Statistics = In<"statistics", f32>;
    using Shared = decltype(typename P::Operands{} + List<Seed>{} + typename P::Settings{});
    static constexpr int size = P::size;

    static constexpr auto pitch(auto queries) { return div_ceil(queries, 128_c) * 128_c; }

    // A query that sees no key, or is past the last, has an infinite sum and so no weights. So has one that a
    // huge finite bias hides all from, since its sum has no digits left for them.
    static constexpr auto find_statistics() {
        return kernel([](Given output, Seed seed, LogSums log_sums, Out<"statistics", f32> statistics) {
            constexpr int rows = 4096 / size;
            Let<"m", usize> m;
            Let<"head", usize> head;
            Let<"batch", usize> batch;
            auto length = pitch(seed.shape(2_c));
            auto top = m * lit<rows>;
            auto place = (batch * seed.shape(1_c) + head) * 2_c * length + top + tiles::row_index<rows>;
            auto rows_in = [=](auto x) { return cast<f32>(tiles::load<rows, size>(x, batch, head, top, 0_c)); };
            auto power = fn([=](auto nth) {
                auto sum = log_sums(batch, head, nth);
                return select(nth >= seed.shape(2_c) || sum < -1e6_c, limits<f32>::infinity,
                    sum * lit<std::numbers::log2e>);
            });
            return over_cubes(m, length / lit<rows>, head, seed.shape(1_c), batch, seed.shape(0_c),
                tiles::store(power(top + tiles::row_index<rows>), statistics, place),
                tiles::store(tiles::row_sum(rows_in(output) * rows_in(seed)), statistics, place + length));
        });
    }

    // Runs `use(statistics)`, in steps that check the call.
    static constexpr auto with_statistics(auto suits, auto use) {
        Let<"statistics", f32[]> statistics;
        auto like = [](auto x, auto body, auto... others) {
            return expects_over<4>([=](auto axis) { return ((others.shape(axis) == x.shape(axis)) && ...); }, body);
        };
        auto body = block(statistics = scratch<f32>(P::query.shape(0_c) * P::heads() * 2_c * pitch(P::queries())),
            launch(wide_indices(find_statistics()), Given{}, Seed{}, LogSums{}, statistics),
            use(statistics));
        auto shaped = like(P::query, like(P::key, when(suits, body), ByKey{}, ByValue{}), Given{}, Seed{}, ByQuery{});
        return steps(taking_all(All{}, P::checked(expects_shape<3>(P::query, LogSums{}, shaped))));
    }

    // One step's tile of scores, whose rows are queries, or if it is `turned` keys.
    template <int queries, int keys, bool turned> struct Step {
        using Scores = tiles::Tile<f32, turned ? keys : queries, turned ? queries : keys>;
        static constexpr Var<"capped", Scores> capped{};
        static constexpr Var<"scores", Scores> scores{};
        static constexpr Let<"weights", Scores> weights{};
        static constexpr Let<"seeds", Scores> seeds{};  // the gradient of the scores

        static constexpr auto nth(auto top) {
            return top + pick<turned>(tiles::column_index<queries>, tiles::row_index<queries>);
        }
        static constexpr auto k(auto left) {
            return left + pick<turned>(tiles::row_index<keys>, tiles::column_index<keys>);
        }

        // Defines those names from the two products, and runs the statements.
        static constexpr auto with(auto products, auto slopes, auto top, auto left, auto head, auto... statements) {
            auto statistic = fn([=](auto row, auto own) {
                auto place = ((P::batch * P::heads() + head) * 2_c + row) * pitch(P::queries()) + P::query_start + own;
                return Statistics{}[select(own < P::query_count, place, limits<usize>::max)];
            });
            return block(var(capped = products),
                P::cap(capped),
                var(scores = capped),
                P::template finish<queries, keys>(scores, top, left, nth(top), k(left), head),
                weights = fast::exp2(scores * lit<std::numbers::log2e> - statistic(0_c, nth(top))),
                seeds = weights * (slopes - statistic(1_c, nth(top))),
                statements...);
        }

        // The gradient of the scaled products, rounded for the next product.
        static constexpr auto by_products(auto top, auto left, auto head) {
            auto inverse = select(typename P::Cap{} == 0_c, 0_c, 1_c / typename P::Cap{});
            auto through_cap = fn([=](auto score, auto seed) {
                return cast<T>(seed * (1_c - score * inverse * (score * inverse)));
            });
            if constexpr (P::has_score) {
                auto through_both = fn([=](auto score, auto seed, auto own, auto key) {
                    auto slope = P::template through_score<false>(score, seed, own, key, head);
                    return select(seed == 0_c, 0_c, through_cap(score, std::move(slope)));
                });
                return through_both(capped, seeds, nth(top), k(left));
            } else {
                return through_cap(capped, seeds);
            }
        }
    };

    template <int rows> static constexpr auto query_rows(auto x, auto head, auto top) {
        return tiles::load<rows, size>(x, P::batch, head, P::query_place(top + tiles::row_index<rows>), 0_c);
    }
    template <int rows> static constexpr auto key_rows(auto x, auto head, auto left) {
        return tiles::load<rows, size>(x, P::batch, head, P::key_place(left + tiles::row_index<rows>), 0_c);
    }

    template <int keys, int queries, Schedule how> static constexpr auto for_keys() {
        using S = Step<queries, keys, true>;
        Let<"key_head", usize> key_head;
        Let<"turn", usize> turn;
        Let<"own_keys", tiles::Tile<T, keys, size>> own_keys;
        Let<"own_values", tiles::Tile<T, keys, size>> own_values;
        Let<"q", tiles::Tile<T, queries, size>> q;
        Let<"seed", tiles::Tile<T, queries, size>> seed;
        Var<"by_key", tiles::Tile<f32, keys, size>> by_key;
        Var<"by_value", tiles::Tile<f32, keys, size>> by_value;
        auto top = turn / P::group() * lit<queries>;
        auto head = key_head * P::group() + turn % P::group();
        auto end = select(P::first < P::key_count, div_ceil(P::end_query(P::first + lit<keys - 1>), lit<queries>), 0_c);
        auto leave = [=](auto sums, auto to) {
            auto place = P::key_place(P::first + tiles::row_index<keys>);
            return tiles::store(cast<T>(std::move(sums)), to, P::batch, key_head, place, 0_c);
        };
        auto body = over_cubes(P::tile, P::template tile_count<keys>(P::key), key_head, P::key.shape(1_c),
            P::template in_tile<keys>(P::key, typename P::KeyOffsets{},
                own_keys = key_rows<keys>(P::key, key_head, P::first),
                own_values = key_rows<keys>(P::value, key_head, P::first),
                var(by_key = 0_c, by_value = 0_c),
                for_(turn, range(P::first_query(P::first) / lit<queries> * P::group(), end * P::group()),
                    q = query_rows<queries>(P::query, head, top),
                    seed = query_rows<queries>(Seed{}, head, top),
                    S::with(tiles::dot(own_keys, transposed(q)), tiles::dot(own_values, transposed(seed)), top,
                        P::first, head,
                        by_value += tiles::dot(cast<T>(S::weights), seed),
                        by_key += tiles::dot(S::by_products(top, P::first, head), q))),
                leave(by_key * P::scale, ByKey{}),
                leave(by_value, ByValue{})));
        return tiles::kernel(tiles::schedule<how>, taking_all(Shared{} + List<Statistics, ByKey, ByValue>{}, body));
    }

    // A cube's pass over the keys of its queries. `use(left, head, keys)` is for each step, and `leave(head)` is last.
    template <int queries, int keys> static constexpr auto over_queries(auto begin, auto use, auto leave) {
        using S = Step<queries, keys, false>;
        Let<"head", usize> head;
        Let<"nth_tile", usize> nth_tile;
        Let<"step", usize> step;
        Let<"q", tiles::Tile<T, queries, size>> q;
        Let<"seed", tiles::Tile<T, queries, size>> seed;
        Let<"step_keys", tiles::Tile<T, keys, size>> step_keys;
        auto left = step * lit<keys>;
        auto last = P::first + lit<queries - 1>;
        auto end = select(P::first < P::query_count, div_ceil(P::end_key(last), lit<keys>), 0_c);
        auto count = P::template tile_count<queries>(P::query);
        return over_cubes(nth_tile, count, head, P::heads(),
            P::tile = count - 1_c - nth_tile,
            P::template in_tile<queries>(P::query, typename P::QueryOffsets{},
                q = query_rows<queries>(P::query, head, P::first),
                seed = query_rows<queries>(Seed{}, head, P::first),
                begin,
                for_(step, range(assume_uniform(P::first_key(P::first) / lit<keys>), assume_uniform(end)),
                    step_keys = key_rows<keys>(P::key, P::key_head(head), left),
                    S::with(tiles::dot(q, transposed(step_keys)),
                        tiles::dot(seed, transposed(key_rows<keys>(P::value, P::key_head(head), left))), P::first, left,
                        head, use(left, head, step_keys))),
                leave(head)));
    }

    template <int queries, int keys, Schedule how> static constexpr auto for_queries() {
        Var<"by_query", tiles::Tile<f32, queries, size>> by_query;
        auto use = [=](auto left, auto head, auto step_keys) {
            return by_query += tiles::dot(Step<queries, keys, false>::by_products(P::first, left, head), step_keys);
        };
        auto leave = [=](auto head) {
            auto place = P::query_place(P::first + tiles::row_index<queries>);
            return tiles::store(cast<T>(by_query * P::scale), ByQuery{}, P::batch, head, place, 0_c);
        };
        return tiles::kernel(tiles::schedule<how>,
            taking_all(Shared{} + List<Statistics, ByQuery>{},
                over_queries<queries, keys>(var(by_query = 0_c), use, leave)));
    }

    // A fn of tiles has no effects, so units take these scores one by one.
    static constexpr auto for_learned() {
        constexpr int side = 16;
        using S = Step<side, side, false>;
        VarOf<"all_scores", shared<f32, side, side>> all_scores;
        VarOf<"all_seeds", shared<f32, side, side>> all_seeds;
        Let<"score", f32> score;
        Let<"slope", f32> slope;
        auto use = [=](auto left, auto head, auto) {
            auto row = unit_pos / lit<side>;
            auto column = unit_pos % lit<side>;
            return block(tiles::store(S::capped, all_scores, 0_c, 0_c),
                tiles::store(S::seeds, all_seeds, 0_c, 0_c),
                sync_cube,
                score = all_scores(row, column),
                slope = all_seeds(row, column),
                if_(slope != 0_c,
                    all_seeds(row, column) =
                        P::template through_score<true>(score, slope, P::first + row, left + column, head)),
                sync_cube);
        };
        auto body = over_queries<side, side>(var(all_scores, all_seeds), use, [](auto) { return block(); });
        constexpr Schedule how{.tensor_cores = false, .forms = Forms::general};
        return wide_indices(tiles::kernel(tiles::schedule<how>, cube<side * side>,
            taking_all(Shared{} + List<Statistics>{} + typename P::Gradients{}, body)));
    }

    static constexpr auto in_tiles() {
        constexpr int others = 4096 / size;
        constexpr auto keys = trained_tilings<P, (size == 256 ? 32 : 64), others, 128>(
            []<int own, int rest, Schedule how> { return for_keys<own, rest, how>(); });
        constexpr auto queries = trained_tilings<P, 64, others, 128>(
            []<int own, int rest, Schedule how> { return for_queries<own, rest, how>(); });
        return with_statistics(lit<true>, [=](auto statistics) {
            auto both = block(launch_with(keys, Shared{}, statistics, ByKey{}, ByValue{}),
                launch_with(queries, Shared{}, statistics, ByQuery{}));
            if constexpr (P::has_learned) {
                return block(both, [=]<class... Gradient>(List<Gradient...>) {
                    return launch_with(for_learned(), Shared{}, statistics, Gradient{}...);
                }(typename P::Gradients{}));
            } else {
                return both;
            }
        });
    }
};

}  // namespace cubex::detail::blocks
