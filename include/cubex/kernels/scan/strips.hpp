// A strip is a stretch of a tensor that holds whole rows, with no gap between them. A cube takes a tile of it, and a
// unit consecutive lines of that.
#pragma once
#include <cubex/kernels/scan/slots.hpp>

namespace cubex::detail::blocks {

template <class Base, class IsExclusive> struct Strips : Slots<Base> {
    using A = typename Base::A;
    using S = Slots<Base>;
    using typename S::Result, typename S::Slot, typename S::T;
    using Input = InTensor<"input", T, 2, in_place>;  // a strip a row
    using Output = OutTensor<"output", Result, 2>;

    static constexpr int units = 128;
    static constexpr int lanes = Base::lines.lanes;
    // The most lines of one unit. An odd number needs no padding against bank conflicts.
    static constexpr int pieces = 15;
    static constexpr int capacity = units * pieces * lanes;

    static constexpr auto has_lines(auto x) {
        return x.stride(1_c) == 1_c && (x.shape(0_c) == 1_c || x.stride(0_c) % lit<lanes> == 0_c);
    }

    // Moves `count` elements from `begin`, `width` at a time. A load also zeroes the rest of the last line.
    template <bool stores, int width>
    static constexpr auto move = fn<"move_tile">([](auto tile, auto x, auto strip, auto begin, auto count) {
        constexpr int batch = width > 1 ? pieces : 2 * pieces;  // loads in flight
        Let<"first", usize> first;
        Let<"done", u32> done;
        Let<"memory", decltype(as_lines<width>(x.storage()))> memory;
        Let<"piece", u32> piece;
        Let<"last", u32> last;
        auto step = select(lit<(width > 1)>, 1_c, x.stride(1_c));
        auto own = done + cast<u32>(unit_pos);
        auto index = own + piece * lit<units>;
        auto whole = count / lit<width>;
        auto each_piece = [=](auto... statements) { return unroll(piece, range(lit<batch>), statements...); };
        auto with_tail = [=](auto of_batch, auto of_last) {
            return block(
                first = strip * x.stride(0_c) + begin * step,
                for_(done, range(0_c, lit<pieces * units * lanes / width>, lit<batch * units>),
                    // A constant index in a slice becomes part of the access, and takes no register.
                    memory = as_lines<width>(x.storage()).slice(first / lit<width> + own * step, limits<usize>::max),
                    if_(lit<(width > 1)> || done < count + lit<lanes>, of_batch)),
                if_(count % lit<width> != 0_c && unit_pos == whole % lit<units>,
                    for_(last, range(whole * lit<width>, count), of_last)));
        };
        auto offset = piece * lit<units> * step;
        if constexpr (stores) {
            Let<"results", Line<Result, width>> results;
            return with_tail(
                each_piece(
                    results = S::to_results(as_lines<width>(tile)[index]),
                    if_(index < whole, memory.unchecked(offset) = results)),
                x.storage()[first + last] = S::template from_slot<Result>(tile[last]));
        } else {
            using Held = typename S::template Held<width>;
            VarOf<"held", local<Held, batch>> held;
            return with_tail(
                block(
                    var(held),
                    each_piece(held[piece] = if_(index < whole, S::hold(memory.unchecked(offset)), empty<Held>())),
                    each_piece(as_lines<width>(tile)[index] = bit_cast<Line<Slot, width>>(held[piece]))),
                tile[last] = S::to_slot(x.storage()[first + last]));
        }
    });

    // A head is the first element of a row. In a tile they lie `period` apart from `first`, and this gives how far the
    // next lies ahead of an element.
    static constexpr auto next_head = fn<"next_head">([](auto element, auto first, auto period) {
        return select(element <= first, first - element, period - 1_c - (element - first - 1_c) % period);
    });

    // Whether a unit's `count` items from `own` hold a head, and their join from the last one.
    static constexpr auto reduce_items = fn<"reduce_items">([](auto tile, auto own, auto count, auto ahead, auto period,
                                                                auto... extra) {
        Let<"piece", u32> piece;
        Let<"lane", i32> lane;
        Let<"slots", Line<Slot, lanes>> slots;
        Var<"skipped", i32> skipped;
        Var<"sum", A> sum;
        auto last_head = if_(ahead < count, count - 1_c - (count - 1_c - ahead) % period, 0_c);
        auto term = Base::term(S::template from_slot<T>(slots[lane]), extra...);
        return block(
            var(sum = Base::neutral(), skipped = cast<i32>(std::move(last_head))),
            for_(piece, range(count / lit<lanes>),
                slots = as_lines<lanes>(tile).unchecked(own / lit<lanes> + piece),
                unroll(lane, range(lit<lanes>), sum = select(lane >= skipped, Base::join(sum, std::move(term)), sum)),
                skipped -= lit<lanes>),
            tuple(ahead < count, sum));
    });

    // Scans them in place from `prefix`, and starts again at each head. `pattern` has a bit at each multiple of the
    // period, within a line.
    static constexpr auto scan_items = fn<"scan_items">([](auto tile, auto own, auto count, auto ahead, auto period,
                                                            auto pattern, auto prefix, auto... extra) {
        Let<"piece", u32> piece;
        Let<"lane", u32> lane;
        Let<"heads", u32> heads;
        Var<"next", u32> next;
        Var<"slots", Line<Slot, lanes>> slots;
        Var<"sum", A> sum;
        auto step = count_ones(pattern) * period - lit<lanes>;  // from a line's next head to the next line's
        return block(
            var(sum = prefix, next = ahead),
            for_(piece, range(count / lit<lanes>),
                var(slots = as_lines<lanes>(tile).unchecked(own / lit<lanes> + piece)),
                heads = pattern << min(next, lit<lanes>),
                unroll(lane, range(lit<lanes>),
                    sum = select((heads & 1_c << lane) != 0_c, Base::neutral(), sum),
                    slots[lane] = S::template advance<IsExclusive>(ref(sum), slots[lane], extra...)),
                as_lines<lanes>(tile).unchecked(own / lit<lanes> + piece) = slots,
                next = min(next + step, next + step - period)));
    });
};

}  // namespace cubex::detail::blocks
