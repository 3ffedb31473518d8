// Vectorised loads from any offset of an aligned buffer. Each is the two aligned lines that hold it, funnel-shifted.
// The second is a neighbour's first, so it costs no traffic past the L1 cache.
#pragma once
#include <cubex/kernels/common/calling.hpp>

namespace cubex::detail::blocks {

// Pieces of `lanes` elements. They stay packed in words, so narrow elements take no more registers than bytes.
template <class T, int lanes, int pieces> struct Unaligned {
    static constexpr int words = lanes * sizeof(T) / 4;
    using Words = Line<u32, words>;
    using Packed = Line<u32, pieces * words>;

    static constexpr auto words_of(auto packed, auto piece) {
        return make_line<words>([=](auto word) { return packed[piece * lit<words> + word]; });
    }
    static constexpr auto piece_of(auto packed, auto piece) {
        return bit_cast<Line<T, lanes>>(words_of(packed, piece));
    }

    // The line that begins `skipped` elements into `low`, and runs on into `high`.
    static constexpr auto shifted = fn<"funnel_shift">([](auto low, auto high, auto skipped) {
        Let<"bits", u32> bits;
        Let<"word", u32> word;
        Var<"both", Line<u32, 2 * words>> both;
        auto skip = [=](auto by) {
            return unroll(word, range(lit<2 * words> - by),
                both[word] = select((bits & (32_c * by & lit<(-8 * sizeof(T)) % 128>)) != 0_c,
                    both[word + by], both[word]));
        };
        auto within_words = [=](auto i) {
            return cast<u32>(bit_cast<u64>(line(both[i], both[i + 1_c])) >> (bits & lit<(-8 * sizeof(T)) % 32>));
        };
        return block(
            bits = cast<u32>(skipped) * lit<8 * sizeof(T)>,
            var(both = empty<Line<u32, 2 * words>>()),
            unroll(word, range(lit<words>), both[word] = low[word], both[word + lit<words>] = high[word]),
            if_(lit<(words > 2)>, skip(2_c)),
            skip(1_c),
            make_line<words>(within_words));
    });

    static constexpr auto all_shifted = fn<"funnel_shifts">([](auto low, auto high, auto skipped) {
        Let<"piece", u32> piece;
        Let<"word", u32> word;
        Let<"part", Words> part;
        Var<"packed", Packed> packed;
        return block(
            var(packed = low),
            unroll(piece, range(lit<pieces>),
                part = shifted(words_of(low, piece), words_of(high, piece), skipped),
                unroll(word, range(lit<words>), packed[piece * lit<words> + word] = part[word])),
            packed);
    });

    // A piece from each of a line of offsets, in a buffer of at least `lanes` elements. Lanes past its end hold
    // anything. `are_aligned` vouches that every offset is a multiple of `lanes`, and should be uniform. Indices are
    // clamped, and not checked, so that no branch stands between the loads.
    static constexpr auto load = fn<"load_unaligned">([](auto memory, auto offsets, auto are_aligned) {
        Let<"piece", u32> piece;
        Let<"word", u32> word;
        Let<"part", Words> part;
        Let<"tail", Words> tail;  // the elements after the last whole line
        Let<"is_inside", bool> is_inside;
        Var<"packed", Packed> packed;
        VarOf<"low", local<Words, pieces>> low;
        VarOf<"high", local<Words, pieces>> high;
        auto lines = as_lines<lanes>(memory);
        auto place = offsets[piece] / lit<lanes>;
        auto line_at = [=](auto i) { return bit_cast<Words>(lines.unchecked(min(i, lines.len() - 1_c))); };
        auto each_piece = [=](auto... statements) { return unroll(piece, range(lit<pieces>), statements...); };
        auto keep = unroll(word, range(lit<words>), packed[piece * lit<words> + word] = part[word]);
        auto mend_tail = block(
            tail = bit_cast<Words>(make_line<lanes>([=](auto lane) {
                return memory.unchecked(min(lines.len() * lit<lanes> + lane, memory.len() - 1_c));
            })),
            each_piece(
                low[piece] = select(place < lines.len(), low[piece], tail),
                high[piece] = select(place + 1_c < lines.len(), high[piece], tail)));
        auto in_halves = block(
            var(low, high),
            each_piece(low[piece] = line_at(place), high[piece] = line_at(place + 1_c)),
            if_(lane_max(offsets) / lit<lanes> + 1_c >= lines.len(), mend_tail),
            each_piece(part = shifted(low[piece], high[piece], offsets[piece] % lit<lanes>), keep));
        return block(
            var(packed = empty<Packed>()),
            is_inside = lane_max(offsets) / lit<lanes> < lines.len(),
            if_(are_aligned && is_inside, each_piece(part = bit_cast<Words>(lines.unchecked(place)), keep), in_halves),
            packed);
    });
};

}  // namespace cubex::detail::blocks
