// The forward pass of attention in training, which also leaves each query's log-sum-exp.
#pragma once
#include <cubex/kernels/attention/hopper.hpp>
#include <cubex/kernels/attention/trained.hpp>

namespace cubex::detail::blocks {

template <class Problem> struct AttentionForward : Problem {
    using P = Problem;
    using T = typename P::T;
    using LogSums = OutTensor<"log_sums", f32, 3>;
    using All = decltype(typename P::Operands{} + List<typename P::Output, LogSums>{} + typename P::Settings{});
    static constexpr LogSums log_sums{};

    template <class... More> static constexpr auto taking(auto make) {
        return taking_all(All{},
            P::checked(expects_shape<4>(P::query, P::output, expects_shape<3>(P::query, log_sums, make()))));
    }

    template <int rows, int keys, Schedule how> static constexpr auto in_tiles() {
        using tiles::Tile;
        constexpr int size = P::size;
        Let<"head", usize> head;
        Let<"nth_tile", usize> nth_tile;
        Let<"step", usize> step;
        Let<"queries", Tile<T, rows, size>> queries;
        Var<"scores", Tile<f32, rows, keys>> scores;
        Let<"weights", Tile<f32, rows, keys>> weights;
        Let<"top", Tile<f32, rows, 1>> top;
        Let<"shrink", Tile<f32, rows, 1>> shrink;
        Var<"peak", Tile<f32, rows, 1>> peak;
        Var<"total", Tile<f32, rows, 1>> total;
        Var<"sums", Tile<f32, rows, size>> sums;
        constexpr auto log2e = lit<std::numbers::log2e>;
        auto nth = P::first + tiles::row_index<rows>;
        auto left = step * lit<keys>;
        auto block_of = [=](auto x) {
            return tiles::load<keys, size>(x, P::batch, P::key_head(head), P::key_place(left + tiles::row_index<keys>),
                0_c);
        };
        auto end = select(P::first < P::query_count, div_ceil(P::end_key(P::first + lit<rows - 1>), lit<keys>), 0_c);
        auto count = P::template tile_count<rows>(P::query);
        auto body = over_cubes(nth_tile, count, head, P::heads(),
            P::tile = count - 1_c - nth_tile,  // causal cubes with the most work start first
            P::template in_tile<rows>(P::query, typename P::QueryOffsets{},
                queries = tiles::load<rows, size>(P::query, P::batch, head, P::query_place(nth), 0_c),
                var(peak = limits<f32>::min, total = 0_c, sums = 0_c),
                for_(step, range(P::first_key(P::first) / lit<keys>, end),
                    var(scores = tiles::dot(queries, transposed(block_of(P::key)))),
                    P::cap(scores),
                    P::template finish<rows, keys>(scores, P::first, left, nth, left + tiles::column_index<keys>, head),
                    top = max(peak, tiles::row_max(scores)),
                    shrink = fast::exp2((peak - top) * log2e),
                    weights = fast::exp2(fma(scores - top, log2e, lit<P::gain>)),
                    total = total * shrink + tiles::row_sum(weights),
                    sums = sums * shrink + tiles::dot(cast<T>(weights), block_of(P::value)),
                    peak = top),
                tiles::store(cast<T>(sums * share_of(total)), P::output, P::batch, head, P::query_place(nth), 0_c),
                tiles::store(transposed(peak + (log2(total) - lit<P::gain>)*lit<std::numbers::ln2>), log_sums,
                    P::batch, head, P::query_place(P::first + tiles::column_index<rows>))));
        return tiles::kernel(tiles::schedule<how>, taking([=] { return body; }));
    }

    static constexpr auto make() {
        constexpr auto general = trained_tilings<P, 64, (P::size == 256 ? 32 : 64), 128>(
            []<int rows, int keys, Schedule how> { return in_tiles<rows, keys, how>(); });
        if constexpr (sizeof(T) == 2 && P::size <= 128 && !P::has_score && !P::has_mask) {
            auto suits = P::is_plain() && P::queries() >= 128_c;
            return variants(only_for<target::hopper>(strided(HopperAttention<AttentionForward>::make(suits))), general);
        } else {
            return general;
        }
    }
};

}  // namespace cubex::detail::blocks
