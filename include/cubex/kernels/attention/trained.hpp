// What the forward and the backward pass of attention share in training: their parameters, and who sees whom.
#pragma once
#include <cubex/kernels/attention/paged.hpp>
#include <cubex/kernels/training/learned.hpp>

namespace cubex::detail::blocks {

template <class Element, int width, class ScoreFn, class MaskFn, class... Extra>
struct TrainedAttention : Attention<Element, width> {
    using Base = Attention<Element, width>;
    using Base::key;
    using Base::query;
    using QueryOffsets = Optional<In<"query_offsets", u32>>;
    using KeyOffsets = Optional<In<"key_offsets", u32>>;
    using Window = Scalar<"window", u32>;
    using Cap = Scalar<"soft_cap", f32>;
    using Operands = List<typename Base::Query, typename Base::Key, typename Base::Value>;
    using Settings =
        List<QueryOffsets, KeyOffsets, typename Base::Scale, typename Base::Causal, Window, Cap, Unlearned<Extra>...>;
    using Gradients = LearnedGradients<Extra...>;
    static constexpr bool has_score = !std::is_same_v<ScoreFn, Same>;
    static constexpr bool has_mask = !std::is_same_v<MaskFn, NoMask>;
    static constexpr bool has_learned = learns<Extra...>;
    static constexpr typename Base::Scale scale{};
    static constexpr typename Base::Causal causal{};

    static constexpr auto is_ragged() { return QueryOffsets{}.len() != 0_c; }
    static constexpr auto sequences() { return select(is_ragged(), QueryOffsets{}.len() - 1_c, query.shape(0_c)); }
    // Whether the kernels that are scheduled by hand mean the same.
    static constexpr auto is_plain() { return !is_ragged() && Window{} == 0_c && Cap{} == 0_c; }

    static constexpr auto checked(auto body) {
        auto batched = expects(KeyOffsets{}.len() == QueryOffsets{}.len(),
            expects(!is_ragged() || query.shape(0_c) == 1_c, expects(scale > 0_c, std::move(body))));
        auto grouped = expects(key.shape(1_c) > 0_c, expects(Base::heads() % key.shape(1_c) == 0_c, batched));
        auto paired = expects(key.shape(0_c) == query.shape(0_c), expects(key.shape(3_c) == query.shape(3_c), grouped));
        return when(query.shape(3_c) <= lit<width>, expects_shape<4>(key, Base::value, paired));
    }

    static constexpr Let<"tile", usize> tile{};
    static constexpr Let<"sequence", usize> sequence{};
    static constexpr Let<"batch", usize> batch{};
    static constexpr Let<"first", usize> first{};  // of the sequence's queries or keys that the tile has
    static constexpr Let<"query_start", usize> query_start{};
    static constexpr Let<"query_count", usize> query_count{};
    static constexpr Let<"key_start", usize> key_start{};
    static constexpr Let<"key_count", usize> key_count{};

    // Of the positions of `x`. Those of a ragged batch are numbered as paged attention's are.
    template <int rows> static constexpr auto tile_count(auto x) {
        return select(is_ragged(), x.shape(2_c) / lit<rows> + sequences(),
            sequences() * div_ceil(x.shape(2_c), lit<rows>));
    }

    // Defines those names for a tile of the positions of `x`, and runs the statements.
    template <int rows> static constexpr auto in_tile(auto x, auto offsets, auto... statements) {
        auto each = max(div_ceil(x.shape(2_c), lit<rows>), 1_c);
        auto first_tile = [=](auto s) { return cast<usize>(offsets[s]) / lit<rows> + s; };
        auto is_earlier = fn([=](auto s) { return first_tile(s) <= tile; });
        auto edge = [](auto of, auto all, auto s) { return min(cast<usize>(of[s]), all); };
        auto count = [=](auto of, auto all, auto start) {
            return select(is_ragged(), saturating_sub(edge(of, all, sequence + 1_c), start), all);
        };
        return block(
            sequence = if_(is_ragged(), max(partition_point(sequences(), is_earlier), 1_c) - 1_c, tile / each),
            batch = select(is_ragged(), 0_c, sequence),
            first = lit<rows> * select(is_ragged(), min(tile - first_tile(sequence), each), tile - sequence * each),
            query_start = edge(QueryOffsets{}, Base::queries(), sequence),
            query_count = count(QueryOffsets{}, Base::queries(), query_start),
            key_start = edge(KeyOffsets{}, Base::keys(), sequence),
            key_count = count(KeyOffsets{}, Base::keys(), key_start),
            statements...);
    }

    // Where the `nth` of a sequence lies. What is past its end may be anything, and so is not read.
    static constexpr auto query_place(auto nth) {
        return select(nth < query_count, query_start + nth, Base::queries());
    }
    static constexpr auto key_place(auto nth) { return select(nth < key_count, key_start + nth, Base::keys()); }

    // A query sees the keys from the first of these up to the second, and a key is seen by the queries likewise.
    static constexpr auto window() { return select(Window{} == 0_c, key_count, min(cast<usize>(Window{}), key_count)); }
    static constexpr auto reached_by(auto nth) {
        return saturating_sub(key_count + min(nth + 1_c, query_count), query_count);
    }
    static constexpr auto first_key(auto nth) { return saturating_sub(reached_by(nth), window()); }
    static constexpr auto end_key(auto nth) { return select(causal, reached_by(nth), key_count); }
    static constexpr auto first_query(auto k) {
        return select(causal, saturating_sub(k + query_count, key_count), 0_c);
    }
    static constexpr auto end_query(auto k) {
        return min(saturating_sub(k + window() + query_count, key_count), query_count);
    }
    static constexpr auto position_of(auto nth) { return key_count + nth - query_count; }

    // Scales and caps a tile of products.
    static constexpr auto cap(auto scores) {
        return if_(Cap{} != 0_c, scores = soft_capped(scores * scale, Cap{}), scores *= scale);
    }

    // Applies the score fn, and hides what is not seen. The tile's corner is the query `top` and the key `left`.
    template <int queries, int keys>
    static constexpr auto finish(auto scores, auto top, auto left, auto nth, auto k, auto head) {
        auto change = [=] {
            auto changed = fn([](auto... given) {
                return call_leading(ScoreFn{}, given..., sequence, Unlearned<Extra>{}...);
            });
            if constexpr (has_score) {
                return scores = changed(scores, position_of(nth), k, head);
            } else {
                return block();
            }
        };
        auto show_only = [=](auto is_seen) { return scores = select(is_seen, scores, limits<f32>::neg_infinity); };
        auto is_at_edge = top + lit<queries> > query_count || left < first_key(top + lit<queries - 1>) ||
                          left + lit<keys> > end_key(top);
        auto at_edges = if_(is_at_edge, show_only(nth < query_count && k >= first_key(nth) && k < end_key(nth)));
        if constexpr (has_mask) {
            auto sees = fn([](auto... given) {
                return call_leading(MaskFn{}, given..., sequence, Unlearned<Extra>{}...);
            });
            return block(change(), at_edges, show_only(sees(position_of(nth), k)));
        } else {
            return block(change(), at_edges);
        }
    }

    // The gradient of a capped score, given that of what the score fn makes of it.
    template <bool adds> static constexpr auto through_score(auto capped, auto seed, auto nth, auto k, auto head) {
        return gradient_through<ScoreFn, std::conditional_t<adds, Extra, Unlearned<Extra>>...>(capped, seed,
            position_of(nth), k, head, sequence);
    }
};

// The variants of `make<own, others, how>()`, a kernel that has so many positions and passes over the others in steps.
template <class P, int own, int others, int units> constexpr auto trained_tilings(auto make) {
    constexpr int side = P::size == 256 ? 16 : 32;
    constexpr Schedule plain{.units = 128, .resident = 1, .tensor_cores = false, .forms = Forms::general};
    constexpr auto last = wide_indices(for_gpus(make.template operator()<side, 16, plain>()),
        only_for<target::cpu>(make.template operator()<2 * side, 2 * side, Schedule{}>()));
    if constexpr (sizeof(typename P::T) == 2) {
        constexpr Schedule in_planes{.units = units, .hopper = false, .tensor_cores = true, .forms = Forms::nn};
        return variants(for_gpus(make.template operator()<own, others, in_planes>()), last);
    } else {
        return last;
    }
}

}  // namespace cubex::detail::blocks
