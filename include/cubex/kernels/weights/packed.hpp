// Weights as the products read them. A block is padded to whole words, and a panel has the words of 16 rows side by
// side. So loads are aligned and coalesced whatever the format, and neighbouring units decode different rows alike.
#pragma once
#include <cubex/kernels/weights/formats.hpp>

namespace cubex::detail::blocks::weights {

inline constexpr int panel_rows = 16;
using Weights = In<"weights", u32>;
using Gated = Scalar<"gated", bool>;

template <class Format> struct Packed {
    static constexpr int part = Format::layout.part;
    static constexpr int run = Format::layout.run;
    static constexpr int parts = Format::layout.weights / part;
    static constexpr int block_words = (Format::layout.bytes + 3) / 4;

    static constexpr auto row_words(auto depth) {
        return div_ceil(depth, lit<Format::layout.weights>) * lit<block_words>;
    }

    // Weight `i` of the `step`th part of a row. `load(n)` gives the row's word that is `n` from its panel's start.
    static constexpr auto weight(auto load, auto step, auto i) {
        return weight_of(decoded([=](auto n) { return load(first_word(step) + n); }, step, i));
    }
    static constexpr auto first_word(auto step) { return step / lit<parts> * lit<block_words>; }
    // What the format gives, from the words of the step's block.
    static constexpr auto decoded(auto word, auto step, auto i) {
        return call_leading(Format::decode, fn(word), cast<u32>(i), cast<u32>(step % lit<parts>));
    }

    // The same for any row, which past the last is of zeros.
    static constexpr auto weight_in(auto row, auto depth, auto step, auto i) {
        auto first = row / lit<panel_rows> * row_words(depth) * lit<panel_rows> + row % lit<panel_rows>;
        return weight([=](auto n) { return Weights{}[first + n * lit<panel_rows>]; }, step, i);
    }
};

}  // namespace cubex::detail::blocks::weights

namespace cubex::kernels {

/// Packs a weight matrix of any format, `[row, byte]`, once for `weight_matmul` and `weight_rows`. Its launcher takes
/// `(bytes, block_bytes, gated, weights)`, where `block_bytes` is the format's `layout.bytes`.
///
/// If it is gated, the first half of the rows are the gates of the second. `weights` must have exactly the words of the
/// matrix, with its rows rounded up to a multiple of 16 and each quantisation block padded to whole words.
template <class Word = u32> constexpr auto pack_weights() {
    using namespace detail::blocks::weights;
    return kernel([](InTensor<"bytes", u8, 2> bytes, Scalar<"block_bytes", usize> size, Gated gated,
                      Out<"weights", Word> weights) {
        Let<"i", usize> i;
        Let<"row", usize> row;
        Let<"word", usize> word;
        Let<"k", u32> k;
        Var<"packed", u32> packed;
        auto rows = bytes.shape(0_c);
        auto block_words = div_ceil(size, 4_c);
        auto row_words = div_ceil(bytes.shape(1_c), size) * block_words;
        auto source = select(gated && row < rows, row / 2_c + row % 2_c * (rows / 2_c), row);
        auto byte = word % block_words * 4_c + k;
        auto body = over(i, weights.len(),
            row = i / lit<panel_rows> / row_words * lit<panel_rows> + i % lit<panel_rows>,
            word = i / lit<panel_rows> % row_words,
            var(packed = 0_c),
            unroll(k, range(4_c),
                if_(byte < size, packed |= cast<u32>(bytes(source, word / block_words * size + byte)) << 8_c * k)),
            weights[i] = packed);
        return expects(size > 0_c,
            expects(!gated || rows % 2_c == 0_c,
                expects(weights.len() == div_ceil(rows, lit<panel_rows>) * lit<panel_rows> * row_words, body)));
    });
}

/// Dequantises the rows of packed weights that `indices` names, as for an embedding lookup. Its launcher takes
/// `(weights, rows, indices, output)`, where `rows` is how many the matrix has. An index out of range gives zeros.
template <class T, class Format> constexpr auto weight_rows(Format) {
    using namespace detail::blocks::weights;
    using P = Packed<Format>;
    return strided(kernel([](Weights, Scalar<"rows", usize> rows, In<"indices", u32> indices,
                              OutTensor<"output", T, 2> output) {
        Let<"k", usize> k;
        Let<"nth", usize> nth;
        Let<"row", usize> row;
        auto weight = P::weight_in(row, output.shape(1_c), k / lit<P::part>, k % lit<P::part>);
        return expects(indices.len() == output.shape(0_c),
            over(k, output.shape(1_c), nth, indices.len(),
                row = cast<usize>(indices[nth]),
                output(nth, k) = cast<T>(select(row < rows, weight, 0_c))));
    }));
}

}  // namespace cubex::kernels
