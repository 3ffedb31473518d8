// What a new token needs before attention: its rotary embedding, and a place in the paged KV cache.
#pragma once
#include <cubex/kernels/common/tiers.hpp>
#include <cubex/kernels/sort/search.hpp>

namespace cubex::kernels {

/// The rotary position embedding (RoPE) of tensors that are `[token, head, size]`. Its launcher takes
/// `(input, positions, frequencies, output, interleaved)`, and may work in place. Pair `i` rotates by
/// `position * frequencies[i]`. It is the elements `2 * i` and the next if they are interleaved, and otherwise `i` and
/// `i + frequencies.len()`. The rest are copied.
template <class T> constexpr auto rotary() {
    return strided(kernel([](InTensor<"input", T, 3, in_place> input, In<"positions", u32> positions,
                              In<"frequencies", f32> frequencies, OutTensor<"output", T, 3> output,
                              Scalar<"interleaved", bool> interleaved) {
        using F = Widened<T>;
        Let<"i", usize> i;
        Let<"head", usize> head;
        Let<"token", usize> token;
        Let<"angle", F> angle;
        Let<"a", F> a;
        Let<"b", F> b;
        auto turns = i < frequencies.len();
        auto are_apart = turns && !interleaved;
        auto first = select(are_apart, i, 2_c * i);
        auto second = first + select(are_apart, frequencies.len(), 1_c);
        auto body = over(i, div_ceil(input.shape(2_c), 2_c), head, input.shape(1_c), token, input.shape(0_c),
            angle = cast<F>(positions[token]) * cast<F>(frequencies[i]),
            a = cast<F>(input(token, head, first)),
            b = cast<F>(input(token, head, second)),
            output(token, head, first) = cast<T>(select(turns, a * cos(angle) - b * sin(angle), a)),
            output(token, head, second) = cast<T>(select(turns, b * cos(angle) + a * sin(angle), b)));
        return detail::blocks::expects_shape<3>(input, output,
            expects(positions.len() == input.shape(0_c), expects(2_c * frequencies.len() <= input.shape(2_c), body)));
    }));
}

/// Appends new tokens' keys or values, times `factor`, to the paged KV cache that `paged_attention` reads. Its launcher
/// takes `(input, pages, query_offsets, key_lengths, cache, factor)`. A token whose page is out of range is dropped.
template <class T, class Cached> constexpr auto write_pages() {
    return strided(kernel([](InTensor<"input", T, 3> input, InTensor<"pages", u32, 2> pages,
                              In<"query_offsets", u32> offsets, In<"key_lengths", u32> lengths,
                              OutTensor<"cache", Cached, 4> cache, Scalar<"factor", f32> factor) {
        Let<"token", usize> token;
        Let<"sequence", usize> sequence;
        Let<"after", usize> after;  // the token and those behind it
        Let<"i", usize> i;
        auto size = input.shape(2_c);
        auto position = cast<usize>(lengths[sequence]) - after;
        auto column = position / cache.shape(2_c);
        auto is_placed = sequence < lengths.len() && after <= lengths[sequence] && column < pages.shape(1_c);
        auto body = over_cubes(token, input.shape(0_c),
            sequence = partition_point(offsets.len(), fn([=](auto s) { return offsets[s] <= token; })) - 1_c,
            after = cast<usize>(offsets[sequence + 1_c]) - token,
            for_(i, range(unit_pos, select(is_placed, input.shape(1_c) * size, 0_c), cube_dim),
                cache(pages(sequence, column), i / size, position % cache.shape(2_c), i % size) =
                    cast<Cached>(cast<f32>(input(token, i / size, i % size)) * factor)));
        return expects(offsets.len() == lengths.len() + 1_c,
            expects(cache.shape(1_c) == input.shape(1_c) && cache.shape(3_c) == size, body));
    }));
}

}  // namespace cubex::kernels
