// The backward pass of an embedding, with no atomics. The rows are sorted by their indices and cut into equal chunks,
// so the work stays balanced where one index is very common.
#pragma once
#include <cubex/kernels/sort.hpp>

namespace cubex::detail::blocks {

template <class T, class Index, class G> struct EmbeddingBackward {
    using A = Widened<T>;
    using Indices = InTensor<"indices", Index, 1>;
    using Seeds = InTensor<"output_gradient", T, 2>;
    using Table = OutTensor<"table_gradient", G, 2>;
    using Keys = In<"keys", u32>;
    using Rows = In<"rows", u32>;
    static constexpr auto chunk_size = 32_c;

    static constexpr auto number_rows() {
        return general(kernel([](Indices indices, Scalar<"count", usize> count, Out<"keys", u32> keys,
                                  Out<"rows", u32> rows) {
            Let<"i", usize> i;
            return over(i, keys.len(),
                keys[i] = cast<u32>(min(cast<u64>(indices[i]), cast<u64>(count))),
                rows[i] = cast<u32>(i));
        }));
    }

    static constexpr auto goes_on(auto i) { return i != 0_c && i < Keys{}.len() && Keys{}[i] == Keys{}[i - 1_c]; }

    // For each chunk, the sum of its first rows, if they go on with a run of the last chunk.
    static constexpr auto sum_heads() {
        return general(kernel([](Keys, Rows rows, Seeds seeds, OutTensor<"heads", A, 2> heads) {
            Let<"column", usize> column;
            Let<"chunk", usize> chunk;
            Let<"i", usize> i;
            Var<"sum", A> sum;
            return over(column, seeds.shape(1_c), chunk, heads.shape(0_c),
                var(sum = 0_c),
                for_(i, range(chunk * chunk_size, (chunk + 1_c) * chunk_size),
                    if_(!goes_on(i), break_),
                    sum += cast<A>(seeds(rows[i], column))),
                heads(chunk, column) = sum);
        }));
    }

    // A run belongs to the chunk in which it begins.
    static constexpr auto sum_runs() {
        return general(kernel([](Keys keys, Rows rows, Seeds seeds, InTensor<"heads", A, 2> heads, Table table) {
            Let<"column", usize> column;
            Let<"chunk", usize> chunk;
            Let<"i", usize> i;
            Var<"next", usize> next;
            Var<"is_own", bool> is_own;
            Var<"sum", A> sum;
            auto end = min((chunk + 1_c) * chunk_size, keys.len());
            auto finish = block(
                if_(i + 1_c == end,
                    while_(next * chunk_size < keys.len() && keys[next * chunk_size] == keys[i],
                        sum += heads(next, column),
                        next += 1_c)),
                table(keys[i], column) = cast<G>(cast<A>(table(keys[i], column)) + sum),
                sum = 0_c);
            return over(column, seeds.shape(1_c), chunk, heads.shape(0_c),
                var(sum = 0_c, is_own = lit<false>, next = chunk + 1_c),
                for_(i, range(chunk * chunk_size, end),
                    is_own = is_own || !goes_on(i),
                    if_(is_own,
                        block(sum += cast<A>(seeds(rows[i], column)),
                            if_(i + 1_c == end || !goes_on(i + 1_c), finish)))));
        }));
    }

    static constexpr auto make() {
        return steps([](Indices indices, Seeds seeds, Table table) {
            Let<"keys", u32[]> keys;
            Let<"rows", u32[]> rows;
            Let<"memory", A[]> memory;
            auto chunks = div_ceil(indices.len(), chunk_size);
            auto width = seeds.shape(1_c);
            auto heads = as_tensor(memory, chunks, width, width, 1_c);
            auto body = block(keys = scratch<u32>(indices.len()),
                rows = scratch<u32>(indices.len()),
                memory = scratch<A>(chunks * width),
                launch(number_rows(), indices, table.shape(0_c), keys, rows),
                launch(sort_pairs<u32, u32>(), keys, rows, keys, rows),
                launch(sum_heads(), keys, rows, seeds, heads),
                launch(sum_runs(), keys, rows, seeds, heads, table));
            return expects(seeds.shape(0_c) == indices.len(),
                expects(table.shape(1_c) == width, expects(table.shape(0_c) <= 0x7FFF'FFFF_c, body)));
        });
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// The deterministic backward pass of an embedding: adds each row of `output_gradient` to the row that its index names
/// in a table of `G`. Its launcher takes `(indices, output_gradient, table_gradient)`. An index out of range adds
/// nothing.
template <class T, class Index, class G = Widened<T>> constexpr auto embedding_backward() {
    return detail::blocks::EmbeddingBackward<T, Index, G>::make();
}

}  // namespace cubex::kernels
