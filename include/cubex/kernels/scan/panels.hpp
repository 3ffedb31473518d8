// Reduce-then-scan down the columns of row-major matrices. A panel is up to a cube's width of neighbouring columns, and
// a tile some rows of it, in shared memory. There a unit scans a chunk of one column.
#pragma once
#include <cubex/kernels/scan/slots.hpp>

namespace cubex::detail::blocks {

template <class Base, class IsExclusive, class... Extra> struct Panels {
    using A = typename Base::A;
    using S = Slots<Base>;

    static constexpr int units = Base::units;
    static constexpr int lanes = Base::lines.lanes;
    static constexpr int pieces = 7;  // the lines that a unit moves
    static constexpr int capacity = units * pieces * lanes;

    // Of a panel: all are about as wide, and whole sectors.
    static constexpr auto width_for(auto columns) {
        return min(div_ceil(columns, div_ceil(columns, lit<units>) * lit<2 * lanes>) * lit<2 * lanes>, columns);
    }
    // From one row of a tile to the next. Each is aligned there as it is in memory, where they are `step` apart.
    static constexpr auto pitch_for(auto width, auto step) { return width + (step - width) % lit<lanes>; }
    // The rows of a tile, which may begin within a line. An odd number to a chunk spreads units over the banks.
    static constexpr auto height_for(auto width, auto pitch) {
        auto most = lit<capacity - lanes> / pitch;
        return select(width > lit<units / 2>, most, min(most, lit<units> / width * lit<pieces * lanes - 1>));
    }

    // Moves `runs` of `length` elements. They lie `step` apart from `first` in memory, and `pitch` apart in the tile.
    // What fills a line goes as one, and the ends go an element at a time.
    template <bool stores>
    static constexpr auto move = fn<"move_panel">([](auto tile, auto memory, auto first, auto runs, auto length,
                                                      auto step, auto pitch) {
        constexpr int batch = 4;
        Let<"reciprocal", u32> reciprocal;
        Let<"piece", u32> piece;
        Let<"done", u32> done;
        auto unit = cast<u32>(unit_pos);
        auto skew = cast<u32>(first) % lit<lanes>;

        auto line = piece * lit<units> + unit;
        auto line_run = mul_hi(line * lit<lanes> - skew, reciprocal);
        auto line_column = line * lit<lanes> - skew - line_run * pitch;
        auto is_line = line_run < runs && line_column + lit<lanes> <= length;
        auto line_offset = (first + line_run * step + line_column) / lit<lanes>;

        // A run has a slot for each lane of its first line, and then for each of its last.
        auto end = done + piece * lit<units> + unit;
        auto run = end / lit<2 * lanes>;
        auto start = skew + run * pitch;
        auto is_head = (end & lit<lanes>) == 0_c;
        auto edge = select(is_head, start, start + length);
        auto slot = edge - edge % lit<lanes> + end % lit<lanes>;
        auto is_end = run < runs && slot - start < length && edge % lit<lanes> != 0_c &&
                      (is_head || slot - end % lit<lanes> >= start);
        auto end_offset = first + run * step + (slot - start);

        auto in_memory = [=] { return as_lines<lanes>(memory).unchecked(line_offset); };
        auto in_tile = [=] { return as_lines<lanes>(tile).unchecked(line); };
        auto each_line = [=](auto statement) { return unroll(piece, range(lit<pieces>), statement); };
        auto each_end = [=](auto statement) { return unroll(piece, range(lit<batch>), statement); };
        auto with_ends = [=](auto lines, auto ends) {
            auto is_ragged = (skew | length | pitch) % lit<lanes> != 0_c;
            return block(
                reciprocal = limits<u32>::max / pitch + 1_c,
                lines,
                if_(is_ragged, for_(done, range(0_c, runs * lit<2 * lanes>, lit<batch * units>), ends)));
        };
        if constexpr (stores) {
            return with_ends(
                each_line(if_(is_line, in_memory() = S::to_results(in_tile()))),
                each_end(if_(is_end,
                    memory.unchecked(end_offset) = S::template from_slot<typename S::Result>(tile.unchecked(slot)))));
        } else {
            using Held = typename S::template Held<lanes>;
            VarOf<"lines", local<Held, pieces>> lines;
            VarOf<"ends", local<typename S::T, batch>> ends;
            return with_ends(
                block(
                    var(lines),
                    each_line(lines[piece] = if_(is_line, S::hold(in_memory()), empty<Held>())),
                    each_line(if_(is_line, in_tile() = bit_cast<Line<typename S::Slot, lanes>>(lines[piece])))),
                block(
                    var(ends),
                    each_end(ends[piece] = if_(is_end, memory.unchecked(end_offset), empty<typename S::T>())),
                    each_end(if_(is_end, tile.unchecked(slot) = S::to_slot(ends[piece])))));
        }
    });

    // A cube takes `span` rows of a panel, a tile at a time. The tensors' strides differ only by whole lines.
    static constexpr auto scan_parts() {
        auto body = [](InTensor<"input", typename S::T, 3, in_place> input,
                        OutTensor<"output", typename S::Result, 3> output, typename Base::Totals totals,
                        Scalar<"only_totals", bool> only_totals, Scalar<"span", usize> span, Scalar<"width", u32> width,
                        Scalar<"height", u32> height, Extra... extra) {
            Let<"panel", usize> panel;
            Let<"turn", usize> turn;
            Let<"matrix", usize> matrix;
            Let<"done", usize> done;
            Let<"i", u32> i;
            Var<"sum", A> sum;
            VarOf<"tile", shared<typename S::Slot, capacity>> tile;
            VarOf<"sums", shared<A, units>> sums;  // of each chunk, and then of all before it

            auto columns = input.shape(2_c);
            auto parts = div_ceil(input.shape(1_c), span);
            // The totals go backwards, so that the scan begins with what is still in the L2 cache.
            auto part = select(only_totals, cube_count_y - 1_c - turn, turn);
            auto length = min(span, input.shape(1_c) - part * span);
            auto rows = cast<u32>(min(length - done, height));
            auto present = cast<u32>(min(columns - panel * width, width));
            auto pitch = cast<u32>(pitch_for(width, input.stride(1_c)));
            auto first_of = [=](auto x) {
                return matrix * x.stride(0_c) + (part * span + done) * x.stride(1_c) + panel * width;
            };
            // Rows with no gaps between them are one run.
            auto move_tile = [=](auto mover, auto x) {
                auto is_one = x.stride(1_c) == width;
                return mover(tile, x.storage(), first_of(x), select(is_one, 1_c, rows),
                    select(is_one, rows * width, present), x.stride(1_c), select(is_one, lit<capacity>, pitch));
            };

            auto unit = cast<u32>(unit_pos);
            auto chunks = lit<units> / width;
            auto each = div_ceil(height, chunks) | 1_c;
            auto corner = cast<u32>(first_of(input)) % lit<lanes> + unit % width;
            auto last_row = select(unit % width < present, min(unit / width * each + each, rows), 0_c);
            auto own = range(corner + unit / width * each * pitch, corner + last_row * pitch, pitch);
            auto advance = [=] { return S::template advance<IsExclusive>(ref(sum), tile.unchecked(i), extra...); };

            // Between chunks, neighbouring units take the same column, and the last of them keeps its carry.
            Let<"earlier", A> earlier;  // in this tile
            Let<"before", A> before;
            Var<"carry", A> carry;
            auto column = unit / chunks;
            auto is_head = unit % chunks == 0_c;
            auto keeps_carry = column < present && unit % chunks + 1_c == chunks;
            auto place = select(column < width, unit % chunks * width + column, unit);
            auto total = [=] { return totals[(matrix * columns + panel * width + column) * cube_count_y + part]; };
            VarOf<"carries", shared<A, units>> carries;
            auto scan_chunks = block(
                sum = Base::neutral(),
                for_(i, own, advance()),
                sums[unit] = sum,
                carries[select(keeps_carry, column, lit<units>)] = carry,
                sync_cube,  // the chunks change hands
                sum = sums[place],
                earlier = cube_exclusive_scan(tuple(is_head, sum), tuple(is_head, Base::neutral()), S::segmented)[1_c],
                before = Base::join(carries[select(column < present, column, lit<units>)],
                    select(is_head, Base::neutral(), earlier)),
                carry = Base::join(before, sum),
                sums[place] = before,
                sync_cube,  // and change back
                sum = sums[unit]);

            return over_cubes(panel, div_ceil(columns, width), turn, parts, matrix, input.shape(0_c),
                var(tile, sums, carries, sum = Base::neutral()),
                var(carry = if_(only_totals || part == 0_c || !keeps_carry, Base::neutral(), total())),
                for_(done, range(0_c, length, height),
                    move_tile(move<false>, input),
                    sync_cube,  // a unit scans what others loaded
                    if_(chunks > 1_c, scan_chunks, sum = carry),
                    if_(!only_totals, for_(i, own, tile.unchecked(i) = advance())),
                    if_(only_totals && chunks == 1_c, for_(i, own, advance())),
                    if_(chunks == 1_c, carry = sum),
                    sync_cube,  // a unit stores what others scanned, and all have read the tile before the next comes
                    if_(!only_totals, block(move_tile(move<true>, output), sync_cube))),
                if_(only_totals && keeps_carry, total() = carry));
        };
        return strided(kernel(cube<units>, resident<6>, body));
    }
};

}  // namespace cubex::detail::blocks
