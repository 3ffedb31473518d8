// Runs of equal keys. A first launch marks where they end, with a bit for each key, and counts them. So the second
// knows where its results go without waiting for other cubes, and reads only the keys that it keeps.
#pragma once
#include <cubex/kernels/segments/tiles.hpp>

namespace cubex::detail::blocks::segments {

inline constexpr auto are_equal = fn<"are_equal">([](auto a, auto b) { return a == b; });
using AreEqual = std::remove_const_t<decltype(are_equal)>;

template <class K, int items> struct Runs {
    static constexpr int capacity = units * items;
    using Keys = In<"keys", K>;
    using Kept = Out<"unique_keys", K>;
    using Count = Out<"count", u64>;
    using Span = Scalar<"span", u32>;

    static constexpr Let<"part", usize> part{};
    static constexpr Let<"begin", u32> begin{};  // of the tile
    static constexpr Let<"length", u32> length{};
    static constexpr Let<"earlier", u32> earlier{};  // the runs that end before the span
    static constexpr auto own_marks = begin / lit<items> + unit;

    static constexpr auto each_tile(Keys keys, Span span, auto... statements) {
        auto all = cast<u32>(keys.len());
        auto first = cast<u32>(part) * span;
        return for_(begin, range(first, first + min(span, all - first), lit<capacity>),
            length = min(all - begin, lit<capacity>),
            statements...);
    }

    template <class Equal, class... Extra> static constexpr auto mark() {
        return kernel(cube<units>, [](Keys keys, Out<"marks", u16> marks, Out<"counts", u32> counts, Span span,
                                       Extra... extra) {
            Let<"i", u32> i;
            Let<"next", K> next;
            Let<"key", K> key;
            Var<"ends", u32> ends;
            Var<"total", u32> total;
            VarOf<"held", local<K, items + 1>> held;
            VarOf<"tile", shared<K, capacity + 1>> tile;
            auto last = cast<u32>(keys.len()) - 1_c - begin;
            auto striped = min(i * lit<units> + unit, lit<capacity>);
            auto own = unit * lit<items> + i;
            return over_cubes(part, counts.len(),
                var(tile, total = 0_c),
                each_tile(keys, span,
                    var(held, ends = 0_c),
                    unroll(i, range(lit<items + 1>), held[i] = keys.unchecked(begin + min(striped, last))),
                    unroll(i, range(lit<items + 1>),
                        if_(i < lit<items> || unit == 0_c, tile.unchecked(striped) = held[i])),
                    sync_cube,  // a unit compares what others loaded
                    unroll(i, range(lit<items + 1>), held[i] = tile.unchecked(own)),
                    unroll(i, range(lit<items>),
                        key = held[i],
                        next = held[i + 1_c],
                        ends |= cast<u32>(own == last ||
                                          (own < last && !call_leading(Equal{}, key, next, extra...)))
                                << i),
                    marks.unchecked(own_marks) = cast<u16>(ends),
                    total += count_ones(ends),
                    sync_cube),  // and all have done so before the next tile
                total = cube_sum(total),
                if_(unit == 0_c, counts[part] = total));
        });
    }

    // Spans are few, so each cube adds up the counts before its own. The key of a run is its first.
    static constexpr auto in_span(Keys keys, auto counts, Kept kept, Count count, auto... statements) {
        Let<"other", usize> other;
        Var<"sum", u32> sum;
        return over_cubes(part, max(counts.len(), 1_c),
            var(sum = 0_c),
            for_(other, range(unit_pos, part, lit<units>), sum += counts[other]),
            earlier = cube_sum(sum),
            if_(unit == 0_c && part + 1_c >= counts.len(), count[0_c] = cast<u64>(earlier + counts[part])),
            if_(unit == 0_c && part == 0_c && keys.len() != 0_c, kept[0_c] = keys[0_c]),
            statements...);
    }
    // After each of the `runs` that end at the tile's places `lasts`, another begins. A unit loads several keys at
    // once.
    static constexpr auto keep_next_keys = fn<"keep_next_keys">([](auto keys, auto kept, auto first, auto runs,
                                                                    auto lasts) {
        constexpr int together = 4;
        Let<"start", u32> start;
        Let<"i", u32> i;
        VarOf<"next", local<K, together>> next;
        VarOf<"places", local<u32, together>> places;
        auto nth = start + i * lit<units>;
        return for_(start, range(unit, runs, lit<together * units>),
            var(next, places),
            unroll(i, range(lit<together>),
                places[i] = if_(nth < runs, begin + lasts.unchecked(nth) + 1_c, limits<u32>::max),
                next[i] = keys[places[i]]),
            unroll(i, range(lit<together>), if_(places[i] < keys.len(), kept[first + nth + 1_c] = next[i])));
    });

    static constexpr auto keep_keys() {
        return kernel(cube<units>, [](Keys keys, In<"marks", u16> marks, In<"counts", u32> counts, Kept kept,
                                       Count count,
                                       Span span) {
            Let<"runs", u32> runs;
            Var<"ends", u32> ends;
            Var<"rank", u32> rank;
            Var<"done", u32> done;
            VarOf<"lasts", shared<u32, capacity + 1>> lasts;
            return in_span(keys, counts, kept, count,
                var(lasts, done = earlier),
                each_tile(keys, span,
                    var(ends = cast<u32>(marks.unchecked(own_marks))),
                    var(rank = cube_exclusive_sum(count_ones(ends))),
                    while_(ends != 0_c,
                        lasts.unchecked(rank) = unit * lit<items> + trailing_zeros(ends),
                        rank += 1_c,
                        ends &= ends - 1_c),
                    if_(unit == lit<units - 1>, lasts[lit<capacity>] = rank),
                    sync_cube,  // neighbouring units store neighbouring keys
                    runs = lasts[lit<capacity>],
                    keep_next_keys(keys, kept, done, runs, lasts),
                    done += runs));
        });
    }

    // Calls `use(marks, counts, span)`.
    template <class Equal> static constexpr auto with_marks(Keys keys, Count count, auto use, auto... extra) {
        Let<"span", u32> span;
        Let<"marks", u16[]> marks;
        Let<"counts", u32[]> counts;
        auto run = block(
            span = span_for(keys.len(), lit<capacity>, 8_c),
            marks = scratch<u16>(div_ceil(keys.len(), lit<capacity>) * lit<units>),
            counts = scratch<u32>(div_ceil(keys.len(), span)),
            launch(mark<Equal, decltype(extra)...>(), keys, marks, counts, span, extra...),
            use(marks, counts, span));
        return expects(count.len() == 1_c, expects_room(keys.len(), run));
    }

    template <class Equal, class... Extra> static constexpr auto unique() {
        return steps([](Keys keys, Kept kept, Count count, Extra... extra) {
            auto keep = [=](auto marks, auto counts, auto span) {
                return launch(keep_keys(), keys, marks, counts, kept, count, span);
            };
            return with_marks<Equal>(keys, count, keep, extra...);
        });
    }
};

template <class K, class T, class Identity, class Join, class Before, class After, class... Extra> struct ByKey {
    using Fns = Terms<T, Before, After, Extra...>;
    using A = typename Fns::A;
    using Tile = Tiles<A, Identity, Join, items_for(std::max(sizeof(A), sizeof(K)))>;
    using R = Runs<K, Tile::items>;
    using Output = Out<"output", typename Fns::Result>;

    static constexpr auto reduce_spans() {
        return kernel(cube<units>, [](typename R::Keys keys, In<"values", T> values, In<"marks", u16> marks,
                                       In<"counts", u32> counts, typename R::Kept kept, Output output,
                                       typename R::Count count, typename Tile::Ends ends, typename Tile::Parts parts,
                                       typename R::Span span, Extra...) {
            Let<"ends", u32> own_ends;
            Let<"runs", u32> runs;
            Let<"nth", u32> nth;
            Let<"run", u32> run;
            Let<"total", A> total;
            Var<"done", u32> done;  // runs, in this span
            VarOf<"lasts", shared<u32, Tile::capacity>> lasts;
            auto part = R::part;
            auto keep_ends = [=](auto, auto sum, auto rank) {
                return if_((own_ends & 1_c << Tile::i) != 0_c,
                    block(Tile::tile.unchecked(rank - done) = sum, lasts.unchecked(rank - done) = Tile::own));
            };
            auto record = block(
                ends[2_c * part] = done,
                ends[2_c * part + 1_c] = R::earlier,
                if_(done == 0_c, parts[2_c * part] = Tile::neutral()),
                parts[2_c * part + 1_c] = Tile::carry[0_c][1_c]);
            return R::in_span(keys, counts, kept, count,
                var(Tile::tile, Tile::carry, lasts, done = 0_c),
                Tile::begin_with(Tile::neutral()),
                R::each_tile(keys, span,
                    own_ends = cast<u32>(marks.unchecked(R::own_marks)),
                    Tile::load(R::begin, R::length, [=](auto index) { return Fns::term(values, index); }),
                    sync_cube,  // a unit scans what others loaded
                    Tile::scan(own_ends, keep_ends),
                    sync_cube,  // neighbouring units store neighbouring results
                    runs = Tile::carry[0_c][0_c],
                    R::keep_next_keys(keys, kept, R::earlier + done, runs - done, lasts),
                    for_(nth, range(unit, runs - done, lit<units>),
                        run = R::earlier + done + nth,
                        total = Tile::tile.unchecked(nth),
                        if_(run == R::earlier,
                            parts[2_c * part] = total,
                            if_(run < output.len(), output[run] = Fns::result(total, run)))),
                    done = runs,
                    sync_cube),  // and have read them before the next tile
                if_(unit == 0_c, record));
        });
    }

    static constexpr auto make() {
        return steps([](typename R::Keys keys, In<"values", T> values, typename R::Kept kept, Output output,
                         typename R::Count count, Extra... extra) {
            auto reduce = [=](auto marks, auto counts, auto span) {
                Let<"ends", u32[]> ends;
                Let<"parts", A[]> parts;
                return block(
                    ends = scratch<u32>(2_c * counts.len()),
                    parts = scratch<A>(ends.len()),
                    launch(reduce_spans(), keys, values, marks, counts, kept, output, count, ends, parts, span,
                        extra...),
                    launch(finish_segments<Tile, Fns, Extra...>(), ends, parts, output, extra...));
            };
            return expects(values.len() == keys.len(), R::template with_marks<AreEqual>(keys, count, reduce));
        });
    }
};

}  // namespace cubex::detail::blocks::segments
