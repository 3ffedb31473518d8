// Attention of a few queries to a cache, where all the time goes on reading it. A cube has one query. If those are too
// few to fill the device their keys are cut into parts, and a second launch joins the results.
#pragma once
#include <cubex/kernels/attention/problem.hpp>

namespace cubex::detail::blocks {

template <class P> struct CacheAttention {
    using T = typename P::T;
    using Span = Scalar<"span", usize>;  // the keys of a part
    using Piece = Line<f32, P::lanes>;
    static constexpr int size = P::size;
    static constexpr int units = 128;  // and the keys that they take at a time
    static constexpr int across = size / P::lanes;
    static constexpr int down = units / across;
    // A part leaves its sums, its peak and its total.
    static constexpr int record = size + 2;

    static constexpr auto all_queries() { return P::query.shape(0_c) * P::heads() * P::queries(); }
    static constexpr auto count_parts(auto span) { return max(div_ceil(P::keys(), span), 1_c); }
    static constexpr auto row(auto turn) { return turn * lit<down> + unit_pos / lit<across>; }
    static constexpr auto column() { return unit_pos % lit<across> * lit<P::lanes>; }

    static constexpr auto of_query(auto index, auto visit) {
        return let(index / P::queries() / P::heads(), index / P::queries() % P::heads(), index % P::queries(), visit);
    }

    // Takes `units` keys from `first`, of which those before `end` count.
    static constexpr auto take_block(auto batch, auto head, auto first, auto end, auto q, auto sums, auto peak,
        auto total) {
        auto read = [=](auto x, auto turn) {
            auto position = select(first + row(turn) < end, first + row(turn), limits<usize>::max);
            return cast<f32>(P::line_at(x, batch, P::key_head(head), position, column()));
        };
        return let(
            shared<f32, units, across + 1>,
            shared<f32, units>,
            var<f32>(0_c),
            [=](auto products, auto weights, auto score) {
                return block(
                    unroll(range(lit<across>),
                        [=](auto turn) {
                            return products(row(turn), unit_pos % lit<across>) = dot(q, read(P::key, turn));
                        }),
                    sync_cube,
                    unroll(range(lit<across>), [=](auto i) { return score += products(unit_pos, i); }),
                    score = select(first + unit_pos < end, score * P::exponent_scale(), limits<f32>::neg_infinity),
                    let(max(peak, cube_max(score)),
                        [=](auto top) {
                            return block(weights[unit_pos] = exp2(score - top),
                                total = total * exp2(peak - top) + weights[unit_pos],
                                sums *= exp2(peak - top),
                                peak = top);
                        }),
                    sync_cube,
                    unroll(range(lit<across>),
                        [=](auto turn) { return sums += weights[row(turn)] * read(P::value, turn); }));
            });
    }

    static constexpr auto attend(auto index, auto part, auto span, auto records) {
        return of_query(index, [=](auto batch, auto head, auto position) {
            return let(
                cast<f32>(P::line_at(P::query, batch, head, position, column())),
                min(P::visible(position), (part + 1_c) * span),
                var(empty<Piece>()),
                var(limits<f32>::min),
                var<f32>(0_c),
                var<f32>(0_c),
                shared<f32, down, size>,
                [=](auto q, auto end, auto sums, auto peak, auto total, auto sum, auto shares) {
                    auto first = (index * count_parts(span) + part) * lit<record>;
                    auto leave =
                        if_(count_parts(span) == 1_c,
                            P::output(batch, head, position, unit_pos) = cast<T>(sum * share_of(total)),
                            block(records[first + unit_pos] = sum,
                                if_(unit_pos < 2_c,
                                    records[first + lit<size> + unit_pos] = select(unit_pos == 0_c, peak, total))));
                    return block(for_(range(part * span, end, lit<units>),
                                     [=](auto at) { return take_block(batch, head, at, end, q, sums, peak, total); }),
                        unroll(range(lit<P::lanes>),
                            [=](auto lane) { return shares(row(0_c), column() + lane) = sums[lane]; }),
                        total = cube_sum(total),
                        sync_cube,
                        if_(unit_pos < lit<size>,
                            block(unroll(
                                      range(lit<down>),
                                      [=](auto i) { return sum += shares(i, unit_pos); }),
                                std::move(leave))));
                });
        });
    }

    static constexpr auto take_parts() {
        return kernel(cube<units>,
            [](typename P::Query,
                typename P::Key,
                typename P::Value,
                typename P::Output,
                typename P::Scale,
                typename P::Causal,
                Span span,
                Out<"records", f32>
                    records) {
                return over_cubes(all_queries(), count_parts(span), [=](auto index, auto part) {
                    return attend(index, part, span, records);
                });
            });
    }

    static constexpr auto join_parts() {
        return kernel(
            cube<size>,
            [](typename P::Output output, In<"records", f32> records, Scalar<"parts", usize> parts) {
                return over_cubes(records.len() / (parts * lit<record>), [=](auto index) {
                    auto field = [=](auto part, auto place) {
                        return records[(index * parts + part) * lit<record> + place];
                    };
                    return let(
                        var(limits<f32>::min),
                        var<f32>(0_c),
                        var<f32>(0_c),
                        [=](auto peak, auto total, auto sum) {
                            auto add = [=](auto part) {
                                return let(exp2(field(part, lit<size>) - peak), [=](auto factor) {
                                    return block(total += factor * field(part, lit<size + 1>),
                                        sum += factor * field(part, unit_pos));
                                });
                            };
                            auto matrix = index / output.shape(2_c);
                            return block(
                                for_(range(parts), [=](auto part) { return peak = max(peak, field(part, lit<size>)); }),
                                for_(range(parts), add),
                                output(matrix / output.shape(1_c),
                                    matrix % output.shape(1_c),
                                    index % output.shape(2_c),
                                    unit_pos) = cast<T>(sum * share_of(total)));
                        });
                });
            });
    }

    static constexpr auto make() {
        return steps(P::taking([] {
            auto wanted = div_ceil(8_c * device_cores, max(all_queries(), 1_c));
            auto span = max(div_ceil(P::keys(), wanted * lit<units>), 2_c) * lit<units>;
            auto parts = count_parts(span);
            auto both =
                let(scratch<f32>(select(parts == 1_c, 0_c, all_queries() * parts * lit<record>)), [=](auto records) {
                    return block(launch(strided(take_parts()),
                                     P::query,
                                     P::key,
                                     P::value,
                                     P::output,
                                     typename P::Scale{},
                                     typename P::Causal{},
                                     span,
                                     records),
                        launch(strided(join_parts()), P::output, records, parts));
                });
            return when(P::queries() <= 4_c && P::all_in_lines(), std::move(both));
        }));
    }
};

}  // namespace cubex::detail::blocks
