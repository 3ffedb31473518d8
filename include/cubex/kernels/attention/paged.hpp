// Attention of a ragged batch to a paged KV cache. All that differs between the steps of serving lies on the device.
//
// The rows of a sequence are its queries, each with all the heads that share a key. A cube has a tile of those rows.
// Sequence s has the tiles from `offsets[s] * group / rows + s` on, which leaves it enough, so a search finds whose a
// tile is. A few are empty.
#pragma once
#include <cubex/kernels/attention/problem.hpp>
#include <cubex/kernels/products/parts.hpp>
#include <cubex/kernels/sort/search.hpp>

namespace cubex::detail::blocks {

struct NoMask {};

// A tanh by one exponential, whose error is absolute.
constexpr auto soft_capped(auto score, auto cap) {
    return cap - fast::div(2_c * cap, fast::exp2(std::move(score) * (lit<2 * std::numbers::log2e> / cap)) + 1_c);
}

template <class T, class Cached, int size, class Score, class Mask, class... Extra> struct PagedAttention {
    static constexpr InTensor<"query", T, 3> query{};
    static constexpr InTensor<"key", Cached, 4> key{};
    static constexpr InTensor<"value", Cached, 4> value{};
    static constexpr InTensor<"pages", u32, 2> pages{};
    static constexpr In<"query_offsets", u32> offsets{};
    static constexpr In<"key_lengths", u32> lengths{};
    static constexpr OutTensor<"output", T, 3> output{};
    static constexpr Optional<Out<"log_sums", f32>> log_sums{};
    static constexpr Optional<In<"sinks", f32>> sinks{};
    static constexpr Scalar<"scale", f32> scale{};
    static constexpr Scalar<"value_scale", f32> value_scale{};
    static constexpr Scalar<"causal", bool> causal{};
    static constexpr Scalar<"window", u32> window{};
    static constexpr Scalar<"soft_cap", f32> cap{};
    static constexpr bool has_score = !std::is_same_v<Score, Same>;
    static constexpr bool has_mask = !std::is_same_v<Mask, NoMask>;
    static constexpr int gain = Attention<T, size>::gain;

    template <class... More> static constexpr auto taking(auto body) {
        return [=](InTensor<"query", T, 3>, InTensor<"key", Cached, 4>, InTensor<"value", Cached, 4>,
                   InTensor<"pages", u32, 2>, In<"query_offsets", u32>, In<"key_lengths", u32>,
                   OutTensor<"output", T, 3>, Optional<Out<"log_sums", f32>>, Optional<In<"sinks", f32>>,
                   Scalar<"scale", f32>, Scalar<"value_scale", f32>, Scalar<"causal", bool>, Scalar<"window", u32>,
                   Scalar<"soft_cap", f32>, Extra..., More...) { return body; };
    }
    static constexpr auto call(auto kernels, auto... more) {
        return launch(kernels, query, key, value, pages, offsets, lengths, output, log_sums, sinks, scale, value_scale,
            causal, window, cap, Extra{}..., more...);
    }

    static constexpr auto group() { return query.shape(1_c) / key.shape(1_c); }
    static constexpr auto most_keys() { return pages.shape(1_c) * key.shape(2_c); }
    static constexpr auto tile_count(auto rows) { return query.shape(0_c) * group() / rows + lengths.len(); }

    static constexpr Let<"tile", usize> tile{};
    static constexpr Let<"sequence", usize> sequence{};
    static constexpr Let<"start", usize> start{};  // its first query's token
    static constexpr Let<"count", usize> count{};  // of its queries, which are its last positions
    static constexpr Let<"length", usize> length{};
    static constexpr Let<"first", usize> first{};  // of its rows that the tile has
    static constexpr Let<"first_step", usize> first_step{};
    static constexpr Let<"end_step", usize> end_step{};

    // A row sees the keys from the first of these up to the second.
    static constexpr auto reached_by(auto row) {
        return saturating_sub(length + min(row / group() + 1_c, count), count);
    }
    static constexpr auto first_key(auto row) {
        return select(window == 0_c, 0_c, saturating_sub(reached_by(row), cast<usize>(window)));
    }
    static constexpr auto end_key(auto row) { return select(causal, reached_by(row), length); }

    // Defines those names for `tile`, and runs the statements.
    template <int rows, int keys> static constexpr auto in_tile(auto... statements) {
        auto first_tile = [](auto s) { return cast<usize>(offsets[s]) * group() / lit<rows> + s; };
        auto is_earlier = fn([=](auto s) { return first_tile(s) <= tile; });
        return block(
            sequence = max(partition_point(lengths.len(), is_earlier), 1_c) - 1_c,
            start = min(cast<usize>(offsets[sequence]), query.shape(0_c)),
            count = saturating_sub(min(cast<usize>(offsets[sequence + 1_c]), query.shape(0_c)), start),
            length = min(cast<usize>(lengths[sequence]), most_keys()),
            first = min(tile - first_tile(sequence), tile_count(lit<rows>)) * lit<rows>,
            first_step = first_key(first) / lit<keys>,
            end_step = select(first < count * group(), div_ceil(end_key(first + lit<rows - 1>), lit<keys>), 0_c),
            statements...);
    }

    // For each tile, the number of the steps in which the mask leaves anything. Then each of those, doubled, and odd if
    // the mask hides anything of it.
    template <int rows, int keys> static constexpr auto list_steps() {
        constexpr OutTensor<"lists", u32, 2> lists;
        Let<"from", usize> from;
        Let<"nth", usize> nth;
        Let<"i", usize> i;
        Let<"j", usize> j;
        Let<"before", u32> before;
        Let<"kind", u32> kind;
        Var<"found", u32> found;
        Var<"listed", u32> listed;
        VarOf<"kinds", shared<u32, 256>> kinds;
        auto end = assume_uniform(end_step);
        auto k = min(from * lit<keys> + i + j, length - 1_c);
        auto sees = call_leading(Mask{}, length + nth - count, k, sequence, Extra{}...);
        auto span = min(min(end, from + 256_c) * lit<keys>, length) - from * lit<keys>;
        auto look = for_(i, range(unit_pos * 4_c, span, 1024_c),
            var(found = 0_c),
            for_(nth, range(first / group(), min((first + lit<rows - 1>) / group() + 1_c, count)),
                unroll(j, range(4_c), found |= select(sees, 2_c, cast<u32>(1_c)))),
            if_((found & ~atomic_load(kinds[i / lit<keys>])) != 0_c, atomic_or(kinds[i / lit<keys>], found)));
        auto list = for_(from, range(assume_uniform(first_step), end, 256_c),
            kinds[unit_pos] = 0_c,
            sync_cube,
            look,
            sync_cube,
            kind = kinds[unit_pos],
            before = cube_exclusive_sum(kind / 2_c),
            if_(kind >= 2_c, lists(tile, 1_c + listed + before) = cast<u32>(from + unit_pos) * 2_c + kind % 2_c),
            listed += cube_sum(kind / 2_c));
        auto body = over_cubes(tile, tile_count(lit<rows>),
            var(kinds),
            in_tile<rows, keys>(var(listed = 0_c), list, if_(unit_pos == 0_c, lists(tile, 0_c) = listed)));
        return strided(kernel(cube<256>, taking<OutTensor<"lists", u32, 2>>(body)));
    }

    static constexpr auto log_sum = fn<"log_sum">([](auto peak, auto total) {
        return (peak + (log2(total) - lit<gain>)) * lit<std::numbers::ln2>;
    });

    // An online softmax. Scores times `rate` are powers of two. With `by_bits`, so are the slots of a page.
    template <int rows, int keys, Schedule how, bool by_bits> static constexpr auto attend() {
        using tiles::Tile;
        constexpr PartCount parts;
        constexpr Partials<f32> partials;
        constexpr InTensor<"lists", u32, 2> lists;
        Let<"h", usize> h;
        Let<"part", usize> part;
        Let<"turn", usize> turn;
        Let<"queries", Tile<T, rows, size>> queries;
        Var<"scores", Tile<f32, rows, keys>> scores;
        Let<"weights", Tile<f32, rows, keys>> weights;
        Let<"top", Tile<f32, rows, 1>> top;
        Let<"shrink", Tile<f32, rows, 1>> shrink;
        Var<"peak", Tile<f32, rows, 1>> peak;
        Let<"total", Tile<f32, rows, 1>> total;
        // Where planes share the keys, summing each step's weights would take barriers.
        constexpr bool sums_last = rows == 16 && how.units > 32;
        Var<"totals", Tile<f32, rows, (sums_last ? keys : 1)>> totals;
        Var<"sums", Tile<f32, rows, size>> sums;
        auto row = first + tiles::row_index<rows>;
        auto nth = row / group();
        auto token = select(nth < count, start + nth, query.shape(0_c));
        auto head = h * group() + row % group();
        auto n = pick<has_mask>(cast<usize>(lists(tile, turn + 1_c) / 2_c), first_step + turn) * lit<keys>;
        auto turns = pick<has_mask>(cast<usize>(lists(tile, 0_c)), saturating_sub(end_step, first_step));

        // What lies past a sequence's end may be anything, and so is not read.
        auto slots = key.shape(2_c);
        auto page_of = fn([=](auto at) {
            auto nth_page = pick<by_bits>(at >> trailing_zeros(slots), at / slots);
            return select(at < length, cast<usize>(pages(sequence, nth_page)), limits<usize>::max);
        });
        auto cached = [=](auto x) {
            auto at = n + tiles::row_index<keys>;
            auto slot = pick<by_bits>(at & (slots - 1_c), at % slots);
            return cast<T>(tiles::load<keys, size>(x, page_of(at), h, slot, 0_c));
        };
        auto k = n + tiles::column_index<keys>;
        auto position = length + nth - count;
        auto rate = select(lit<has_score> || cap != 0_c, 1_c, scale) * lit<std::numbers::log2e>;
        auto changed = fn([](auto... given) { return call_leading(Score{}, given..., sequence, Extra{}...); });
        auto rescore = [=] {
            if constexpr (has_score) {
                return block(if_(cap != 0_c, scores = soft_capped(scores * scale, cap), scores *= scale),
                    scores = changed(scores, position, k, head));
            } else {
                return if_(cap != 0_c, scores = soft_capped(scores * scale, cap));
            }
        };
        auto show_only = [=](auto is_seen) { return scores = select(is_seen, scores, limits<f32>::neg_infinity); };
        auto hide = [=] {
            auto at_edges = if_(n < first_key(first + lit<rows - 1>) || n + lit<keys> > end_key(first),
                show_only(k >= first_key(row) && k < end_key(row)));
            if constexpr (has_mask) {
                auto sees = fn([](auto... given) { return call_leading(Mask{}, given..., sequence, Extra{}...); });
                return block(at_edges, if_(lists(tile, turn + 1_c) % 2_c != 0_c, show_only(sees(position, k))));
            } else {
                return at_edges;
            }
        };
        // A sink is one more key, whose value is zero.
        auto sink_of = fn([=](auto own_head) {
            return select(is_present(sinks) && part == 0_c, sinks[own_head] * (lit<std::numbers::log2e> / rate),
                limits<f32>::neg_infinity);
        });
        auto power = [=] { return max(peak * rate, limits<f32>::min); };
        // A processor would take longer to transpose the keys than to multiply them by so few rows.
        auto products = [=] {
            if constexpr (rows < 16) {
                return transposed(tiles::dot(cached(key), transposed(queries)));
            } else {
                return tiles::dot(queries, transposed(cached(key)));
            }
        };
        // In f32 a step's products are summed apart, since the rounding errors of one long sum would show.
        auto add_values = [=] {
            if constexpr (std::is_same_v<T, f32>) {
                return sums = fma(sums, shrink, tiles::dot(weights, cached(value)));
            } else {
                return sums = sums * shrink + tiles::dot(cast<T>(weights), cached(value));
            }
        };
        auto own_row = token * query.shape(1_c) + head;
        auto leave = block(tiles::store(cast<T>(sums * (share_of(total) * value_scale)), output, token, head, 0_c),
            tiles::store(log_sum(power(), total), log_sums, own_row));
        auto leave_part = block(tiles::store(sums, partials, part, own_row, 0_c),
            tiles::store(power(), partials, part, own_row, lit<size>),
            tiles::store(total, partials, part, own_row, lit<size + 1>));
        auto body = over_cubes(h, key.shape(1_c), part, parts, tile, tile_count(lit<rows>),
            in_tile<rows, keys>(
                queries = tiles::load<rows, size>(query, token, head, 0_c),
                var(peak = max(sink_of(head), limits<f32>::min), sums = 0_c),
                var(totals = 0_c),
                for_(turn, steps_of_part(turns, part, parts),
                    var(scores = products()),
                    rescore(),
                    hide(),
                    top = max(peak, tiles::row_max(scores)),
                    shrink = fast::exp2((peak - top) * rate),
                    weights = fast::exp2(fma(scores - top, rate, lit<gain>)),
                    totals = totals * shrink + pick<sums_last>(weights, tiles::row_sum(weights)),
                    add_values(),
                    peak = top),
                total = tiles::row_sum(totals) + fast::exp2(fma(sink_of(head) - peak, rate, lit<gain>)),
                if_(parts == 1_c, leave, leave_part)));
        return tiles::kernel(tiles::schedule<how>,
            taking<InTensor<"lists", u32, 2>, PartCount, Partials<f32>>(when(is_in_whole_lines(partials), body)));
    }

    static constexpr auto join_parts() {
        auto identity = tuple(empty<Line<f32, 4>>(), cast<f32>(limits<f32>::min), empty<f32>());
        auto is_asked = [](auto row) {
            auto token = row / output.shape(1_c);
            return token >= offsets[0_c] && token < offsets[offsets.len() - 1_c];
        };
        auto read = [=](auto part, auto row, auto column) {
            auto weights = partial_line<2, f32>(part, row, lit<size>);
            return if_(is_asked(row), tuple(partial_line<4, f32>(part, row, column), weights[0_c], weights[1_c]),
                identity);
        };
        auto join = fn([](auto a, auto b) {
            auto top = max(a[1_c], b[1_c]);
            auto of_a = fast::exp2(a[1_c] - top);
            auto of_b = fast::exp2(b[1_c] - top);
            return tuple(a[0_c] * of_a + b[0_c] * of_b, top, a[2_c] * of_a + b[2_c] * of_b);
        });
        auto leave = [=](auto whole, auto lane, auto, auto row, auto column) {
            auto result = cast<T>(whole[0_c][lane] * (share_of(whole[2_c]) * value_scale));
            return if_(is_asked(row),
                block(output(row / output.shape(1_c), row % output.shape(1_c), column) = result,
                    if_(column == 0_c, log_sums[row] = log_sum(whole[1_c], whole[2_c]))));
        };
        return strided(kernel(cube<256>,
            [=](In<"query_offsets", u32>, OutTensor<"output", T, 3>, Optional<Out<"log_sums", f32>>,
                Scalar<"value_scale", f32>, PartCount, FinishedPartials<f32>) {
                return join_partials<f32>(output.shape(2_c), identity, read, join, leave);
            }));
    }

    // The keys are cut into as many parts as give each SM its `resident` cubes (flash decoding), unless that is 0.
    template <int rows, int keys, int resident, Schedule how, bool by_bits = false>
    static constexpr auto tiling(auto suits) {
        Let<"parts", usize> parts;
        Let<"listed", u32[]> listed;
        auto tiles = max(div_ceil(query.shape(0_c) * group(), lit<rows>), lengths.len()) * key.shape(1_c);
        auto most_steps = div_ceil(most_keys(), lit<keys>);
        auto seen = select(causal && window != 0_c, min(most_keys(), cast<usize>(window)), most_keys());
        // Joining the parts takes as long as a few steps.
        auto most_parts = select(seen <= lit<5 * keys>, 1_c, div_ceil(seen, 64_c));
        auto list_count = pick<has_mask>(tile_count(lit<rows>), cast<usize>(0_c));
        auto run = [=](auto lists) {
            auto with = [=](auto partials) {
                if constexpr (resident == 0) {
                    return call(attend<rows, keys, how, by_bits>(), lists, parts, partials);
                } else {
                    return block(call(attend<rows, keys, how, by_bits>(), lists, parts, partials),
                        if_(parts > 1_c,
                            launch(join_parts(), offsets, output, log_sums, value_scale, parts, partials)));
                }
            };
            auto both = with_partials<f32>(parts, cast<usize>(1_c), query.shape(0_c) * query.shape(1_c),
                cast<usize>(lit<size + 2>), with);
            if constexpr (has_mask) {
                return block(call(list_steps<rows, keys>(), lists), std::move(both));
            } else {
                return both;
            }
        };
        auto body = if_(query.len() != 0_c && lengths.len() != 0_c,
            block(parts = clamp(lit<resident> * device_cores / tiles, 1_c, most_parts),
                listed = scratch<u32>(list_count * (most_steps + 1_c)),
                let(as_tensor(listed, list_count, most_steps + 1_c, most_steps + 1_c, 1_c), run)));
        auto batched = expects(offsets.len() == lengths.len() + 1_c,
            expects(pages.shape(0_c) == lengths.len(),
                expects(key.shape(2_c) > 0_c, expects(scale > 0_c, std::move(body)))));
        auto grouped = expects(key.shape(1_c) > 0_c,
            expects(query.shape(1_c) % key.shape(1_c) == 0_c,
                expects(key.shape(3_c) == query.shape(2_c), std::move(batched))));
        auto has_bits = lit<!by_bits> || count_ones(key.shape(2_c)) == 1_c;
        return steps(taking(when(suits && has_bits && query.shape(2_c) <= lit<size>,
            expects_shape<3>(query, output, expects_shape<4>(key, value, std::move(grouped))))));
    }

    static constexpr Schedule in_planes(int units, int stages) {
        return {.units = units, .stages = stages, .hopper = false, .tensor_cores = true, .forms = Forms::nn};
    }

    static constexpr auto make() {
        constexpr auto has_rows_for = [](auto most) {
            return query.shape(0_c) * query.shape(1_c) <= most * lengths.len() * key.shape(1_c);
        };
        constexpr Schedule plain{.units = 128, .tensor_cores = false, .forms = Forms::nn};
        constexpr auto for_cpu = only_for<target::cpu>(for_speed(tiling<4, 64, 0, Schedule{}>(has_rows_for(8_c))),
            tiling<32, 64, 0, Schedule{}>(lit<true>));
        constexpr auto by_units = only_for<target::gpu>(tiling<16, (size == 256 ? 16 : 32), 4, plain>(lit<true>));
        if constexpr (sizeof(T) == 2) {
            constexpr int keys = size == 256 ? 32 : 64;
            constexpr int cubes = size == 256 ? 1 : 2;
            constexpr Schedule in_one_group{
                .units = 128,
                .resident = cubes,
                .persistent = false,
                .tensor_cores = true,
                .forms = Forms::nn};
            constexpr int rows = size == 256 ? 128 : 192;
            constexpr Schedule in_groups{.units = 2 * rows, .tensor_cores = true, .forms = Forms::nn};
            constexpr auto on_hopper = only_for<target::hopper>(
                tiling<64, 64, cubes, in_one_group, true>(has_rows_for(64_c)),
                tiling<rows, 64, 1, in_groups, true>(lit<true>));
            constexpr auto decoding = tiling<16, keys, 2, in_planes(2 * keys, 3)>(has_rows_for(32_c));
            return variants(on_hopper, except_for<target::hopper>(for_gpus(decoding)),
                for_gpus(tiling<64, keys, 2, in_planes(128, 0)>(lit<true>)), except_for<target::hopper>(by_units),
                for_cpu);
        } else {
            return variants(by_units, for_cpu);
        }
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// Attention of a ragged batch to a paged KV cache, with GQA, for heads of up to a `size` of 64, 128 or 256. Its
/// launcher takes `(query, key, value, pages, query_offsets, key_lengths, output, log_sums, sinks, scale, value_scale,
/// causal, window, soft_cap, extra...)`.
///
/// The query and the output are `[token, head, size]`, and the caches `[page, head, slot, size]`. Row `s` of `pages` is
/// the page table of sequence `s`. Its queries are the tokens from `query_offsets[s]` up to the next offset, and are
/// the last of its `key_lengths[s]` positions. Both `fn`s are optional:
/// - `score(x, query_position, key_position, head, sequence, extra...)` changes a scaled and capped score;
/// - `mask(query_position, key_position, sequence, extra...)` says whether the query sees the key. Tiles that it hides
///   wholly are not read.
template <class T, class Cached, int size, class... Extra, class Score = detail::blocks::Same,
    class Mask = detail::blocks::NoMask>
constexpr auto paged_attention(Score = {}, Mask = {}) {
    static_assert(Float<T> && sizeof(T) <= 4 && (size == 64 || size == 128 || size == 256),
        "cubex: paged_attention takes f16, bf16 or f32, and heads of up to 64, 128 or 256");
    return early_launch(detail::blocks::PagedAttention<T, Cached, size, Score, Mask, Extra...>::make());
}

}  // namespace cubex::kernels
