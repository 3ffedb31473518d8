// Attention of a few queries to a KV cache, where all the time goes on reading it. A cube has one query. If those are
// too few to fill the device their keys are cut into parts, and a second launch joins the results.
#pragma once
#include <cubex/kernels/attention/problem.hpp>

namespace cubex::detail::blocks {

template <class P> struct CacheAttention {
    using T = typename P::T;
    using Span = Scalar<"span", usize>;  // the keys of a part
    using Records = Out<"records", f32>;
    using Piece = Line<f32, P::lanes>;
    static constexpr int size = P::size;
    static constexpr int units = 128;  // and the keys that they take at a time
    static constexpr int across = size / P::lanes;
    static constexpr int down = units / across;
    // A part leaves its sums, its peak and its total.
    static constexpr int record = size + 2;

    static constexpr auto all_queries() { return P::query.shape(0_c) * P::heads() * P::queries(); }
    static constexpr auto count_parts(auto span) { return max(div_ceil(P::keys(), span), 1_c); }

    static constexpr auto take_parts() {
        constexpr Span span;
        constexpr Records records;
        Let<"index", usize> index;
        Let<"part", usize> part;
        Let<"batch", usize> batch;
        Let<"head", usize> head;
        Let<"position", usize> position;
        Let<"end", usize> end;
        Let<"first", usize> first;
        Let<"i", u32> i;
        Let<"q", Piece> q;
        Let<"top", f32> top;
        Var<"sums", Piece> sums;
        Var<"peak", f32> peak;
        Var<"total", f32> total;
        Var<"score", f32> score;
        Var<"sum", f32> sum;
        VarOf<"products", shared<f32, units, across + 1>> products;
        VarOf<"weights", shared<f32, units>> weights;
        VarOf<"shares", shared<f32, down, size>> shares;
        auto own_row = unit_pos / lit<across>;
        auto row = i * lit<down> + own_row;
        auto column = unit_pos % lit<across> * lit<P::lanes>;
        auto read = [=](auto x) {
            auto key = select(first + row < end, first + row, limits<usize>::max);
            return cast<f32>(P::line_at(x, batch, P::key_head(head), key, column));
        };
        // Units read a key or a value together, and between the two each works out the weight of one key.
        auto take_blocks = for_(first, range(part * span, end, lit<units>),
            var(products, weights, score = 0_c),
            unroll(i, range(lit<across>), products(row, unit_pos % lit<across>) = dot(q, read(P::key))),
            sync_cube,
            unroll(i, range(lit<across>), score += products(unit_pos, i)),
            score = select(first + unit_pos < end, score * P::exponent_scale(), limits<f32>::neg_infinity),
            top = max(peak, cube_max(score)),
            weights[unit_pos] = exp2(score - top),
            total = total * exp2(peak - top) + weights[unit_pos],
            sums *= exp2(peak - top),
            peak = top,
            sync_cube,
            unroll(i, range(lit<across>), sums += weights[row] * read(P::value)));
        auto own_record = (index * count_parts(span) + part) * lit<record>;
        auto leave = if_(count_parts(span) == 1_c,
            P::output(batch, head, position, unit_pos) = cast<T>(sum * share_of(total)),
            block(records[own_record + unit_pos] = sum,
                if_(unit_pos < 2_c,
                    records[own_record + lit<size> + unit_pos] = select(unit_pos == 0_c, peak, total))));
        auto body = over_cubes(index, all_queries(), part, count_parts(span),
            batch = index / P::queries() / P::heads(),
            head = index / P::queries() % P::heads(),
            position = index % P::queries(),
            q = cast<f32>(P::line_at(P::query, batch, head, position, column)),
            end = min(P::visible(position), (part + 1_c) * span),
            var(sums = empty<Piece>(), peak = limits<f32>::min, total = 0_c, sum = 0_c, shares),
            take_blocks,
            unroll(i, range(lit<P::lanes>), shares(own_row, column + i) = sums[i]),
            total = cube_sum(total),
            sync_cube,
            if_(unit_pos < lit<size>, block(unroll(i, range(lit<down>), sum += shares(i, unit_pos)), leave)));
        return kernel(cube<units>, [=](typename P::Query, typename P::Key, typename P::Value, typename P::Output,
                                       typename P::Scale, typename P::Causal, Span, Records) { return body; });
    }

    static constexpr auto join_parts() {
        using Output = typename P::Output;
        return kernel(cube<size>, [](Output output, In<"records", f32> records, Scalar<"parts", usize> parts) {
            Let<"index", usize> index;
            Let<"part", usize> part;
            Let<"factor", f32> factor;
            Var<"peak", f32> peak;
            Var<"total", f32> total;
            Var<"sum", f32> sum;
            auto field = [=](auto place) { return records[(index * parts + part) * lit<record> + place]; };
            auto matrix = index / output.shape(2_c);
            return over_cubes(index, records.len() / (parts * lit<record>),
                var(peak = limits<f32>::min, total = 0_c, sum = 0_c),
                for_(part, range(parts), peak = max(peak, field(lit<size>))),
                for_(part, range(parts),
                    factor = exp2(field(lit<size>) - peak),
                    total += factor * field(lit<size + 1>),
                    sum += factor * field(unit_pos)),
                output(matrix / output.shape(1_c), matrix % output.shape(1_c), index % output.shape(2_c), unit_pos) =
                    cast<T>(sum * share_of(total)));
        });
    }

    static constexpr auto make() {
        Let<"records", f32[]> records;
        auto wanted = div_ceil(8_c * device_cores, max(all_queries(), 1_c));
        auto span = max(div_ceil(P::keys(), wanted * lit<units>), 2_c) * lit<units>;
        auto parts = count_parts(span);
        auto both = block(records = scratch<f32>(select(parts == 1_c, 0_c, all_queries() * parts * lit<record>)),
            launch(strided(take_parts()), P::query, P::key, P::value, P::output, typename P::Scale{},
                typename P::Causal{}, span, records),
            launch(strided(join_parts()), P::output, records, parts));
        return steps(P::taking([=] { return when(P::queries() <= 4_c && P::all_in_lines(), both); }));
    }
};

}  // namespace cubex::detail::blocks
