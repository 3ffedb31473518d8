// A cube's copy of a stretch of an aligned buffer, in shared memory. It moves with vectorised accesses, whatever the
// order in which the units then take its elements.
#pragma once
#include <cubex/kernels/common/teams.hpp>

namespace cubex::detail::blocks {

template <class T> struct Staging {
    static constexpr int units = 256;
    static constexpr int lanes = 16 / sizeof(T);
    static constexpr int pieces = 4;  // that a unit copies
    static constexpr int capacity = units * pieces * lanes;

    static constexpr Let<"start", usize> start{};    // of the stretch, in the buffer
    static constexpr Let<"length", usize> length{};  // at most the capacity
    static constexpr VarOf<"tile", shared<T, capacity + lanes>> tile{};

    // The stretch's `i`th element. Lines of the tile match those of the buffer.
    static constexpr auto at(auto i) { return tile.unchecked(start % lit<lanes> + i); }

    static constexpr auto load(auto memory) {
        VarOf<"held", local<Line<T, lanes>, pieces>> held;
        return block(
            var(held),
            unroll(piece, range(lit<pieces>), held[piece] = whole_lines(memory)[own]),
            if_(is_edge, at(edge) = memory[start + edge]),
            unroll(piece, range(lit<pieces>), if_(own < count, in_tile() = held[piece])));
    }
    static constexpr auto store(auto memory) {
        return block(
            unroll(piece, range(lit<pieces>), if_(own < count, whole_lines(memory)[own] = in_tile())),
            if_(is_edge, memory[start + edge] = at(edge)));
    }

private:
    static constexpr Let<"piece", u32> piece{};
    static constexpr auto head = min((0_c - start) % lit<lanes>, length);  // the elements before the first whole line
    static constexpr auto count = (length - head) / lit<lanes>;
    static constexpr auto own = piece * lit<units> + unit_pos;
    // The first units each take an element before the whole lines or after them.
    static constexpr auto edge = select(unit_pos < head, unit_pos, unit_pos + count * lit<lanes>);
    static constexpr auto is_edge = edge < length;

    static constexpr auto whole_lines(auto memory) {
        auto first = (start + head) / lit<lanes>;
        return as_lines<lanes>(memory).slice(first, first + count);
    }
    static constexpr auto in_tile() { return as_lines<lanes>(tile)[own + cast<usize>(start % lit<lanes> != 0_c)]; }
};

// Staged rows of one length. Neighbouring units take neighbouring rows, whose odd length spreads them over the banks.
template <class T, class Columns> struct StagedTeams : Staging<T> {
    using Base = Staging<T>;
    static constexpr Columns columns{};
    static constexpr auto bits = team_bits<Base::units>(div_ceil(columns, lit<Base::capacity / Base::units>));
    static constexpr auto gap = lit<log2_of<Base::units>> - bits;  // between the members of a team
    static constexpr auto member = unit_pos >> gap;
    static constexpr auto team = unit_pos & ((1_c << gap) - 1_c);
    static constexpr auto rows_in_cube = (lit<Base::capacity> >> gap) / max(columns, 1_c) << gap;
};

}  // namespace cubex::detail::blocks
