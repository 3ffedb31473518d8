// Reductions and scans of segments that are given by offsets. Each takes two launches, and no cube waits for another.
#pragma once
#include <cubex/kernels/segments/tiles.hpp>

namespace cubex::detail::blocks::segments {

template <class T, class Index, class Identity, class Join, class Before, class After, class... Extra>
struct ByOffsets {
    using Fns = Terms<T, Before, After, Extra...>;
    using A = typename Fns::A;
    using Cuts = Offsets<Index>;
    using Tile = Tiles<A, Identity, Join, sizeof(A) <= 4 ? 19 : items_for(sizeof(A))>;
    using Output = Out<"output", typename Fns::Result>;
    using Ends = typename Tile::Ends;
    using Parts = typename Tile::Parts;
    using Span = Scalar<"span", u32>;

    static constexpr Let<"part", usize> part{};
    static constexpr Let<"cuts", Line<u32, 2>> cuts{};  // the span's first, and the one past its last
    static constexpr Let<"first", u32> first{};         // likewise of its elements
    static constexpr Let<"end", u32> end{};
    static constexpr Let<"begin", u32> begin{};  // of the tile
    static constexpr Let<"length", u32> length{};
    static constexpr Let<"ends", u32> own_ends{};
    // Each unit takes every 256th cut, and holds where its next one lies.
    static constexpr Var<"j", u32> j{};
    static constexpr Var<"place", u32> place{};
    static constexpr VarOf<"marks", shared<u32, units>> marks{};

    static constexpr auto place_of = fn<"place_of">([](auto cut, auto count) {
        return if_(cut < cuts[1_c], clamp(Cuts::cut(cut, count), first, end), limits<u32>::max);
    });

    static constexpr auto in_span(auto count, Span span, auto spans, auto... statements) {
        auto total = count + Cuts::cuts;
        auto start = cast<u32>(part) * span;
        auto stop = start + min(span, total - start);
        return over_cubes(part, spans,
            var(marks, Tile::tile, Tile::carry),
            marks.unchecked(unit) = 0_c,  // the search has a barrier
            cuts = Cuts::cuts_before(line(start, stop), count),
            first = min(saturating_sub(start, cuts[0_c]), count),
            end = clamp(saturating_sub(stop, cuts[1_c]), first, count),
            statements...);
    }

    // Runs the statement for each of the unit's cuts up to the tile's end, and passes them.
    static constexpr auto pass_cuts(auto cut, auto where, auto count, auto statement) {
        return while_(where <= begin + length, statement, cut += lit<units>, where = place_of(cut, count));
    }

    // There is a tile even for no elements, since there may be cuts.
    static constexpr auto each_tile(auto values, auto from, auto first_cut, auto... statements) {
        Let<"nth", u32> nth;
        Let<"last", u32> last;
        Var<"marked", u32> marked;
        Var<"marked_place", u32> marked_place;
        auto count = cast<u32>(values.len());
        auto mark = if_(marked_place > begin,
            block(last = marked_place - begin - 1_c,
                atomic_or(marks[last / lit<Tile::items>], 1_c << last % lit<Tile::items>)));
        return block(
            var(j = first_cut + unit),
            var(place = place_of(j, count)),
            for_(nth, range(max(div_ceil(end - from, lit<Tile::capacity>), 1_c)),
                begin = from + nth * lit<Tile::capacity>,
                length = min(end - begin, lit<Tile::capacity>),
                Tile::load(begin, length, [=](auto index) { return Fns::term(values, index); }),
                var(marked = j, marked_place = place),
                pass_cuts(marked, marked_place, count, std::move(mark)),
                sync_cube,  // a unit scans what others loaded and marked
                own_ends = marks.unchecked(unit),
                marks.unchecked(unit) = 0_c,
                statements...,
                sync_cube));  // and all have read the tile before the next
    }

    static constexpr auto reduce_spans() {
        return kernel(cube<units>, resident<4>,
            [](In<"values", T> values, typename Cuts::Parameter, Output output, Ends ends, Parts parts, Span span,
                Extra...) {
                Let<"total", A> total;
                Let<"cut", u32> cut;
                auto count = cast<u32>(values.len());
                auto is_first = cut == cuts[0_c];
                auto start = if_(is_first, first, Cuts::cut(cut - 1_c, count));
                // Cut 0 ends no segment, and so stores nothing.
                auto end_segment = block(
                    cut = j,
                    Cuts::template check<false>(cut, count),
                    total = if_(place > max(start, begin), Tile::tile[place - begin - 1_c], Tile::neutral()),
                    if_(is_first, parts[2_c * part] = total,
                        output.unchecked(cut - 1_c) = Fns::result(total, cut - 1_c)));
                auto record = block(
                    ends[2_c * part] = cuts[1_c] - cuts[0_c],
                    ends[2_c * part + 1_c] = cuts[0_c] - 1_c,
                    if_(cuts[0_c] == cuts[1_c], parts[2_c * part] = Tile::neutral()),
                    parts[2_c * part + 1_c] = Tile::carry[0_c][1_c]);
                return in_span(count, span, ends.len() / 2_c,
                    Tile::begin_with(Tile::neutral()),
                    each_tile(values, first, cuts[0_c],
                        Tile::total_segments(own_ends),
                        sync_cube,  // a segment's total is stored by the unit that has its cut
                        pass_cuts(j, place, count, end_segment)),
                    if_(unit == 0_c, record));
            });
    }

    static constexpr auto reduce() {
        return steps([](In<"values", T> values, typename Cuts::Parameter offsets, Output output, Extra... extra) {
            Let<"span", u32> span;
            Let<"ends", u32[]> ends;
            Let<"parts", A[]> parts;
            auto total = values.len() + offsets.len();
            auto run = block(
                span = span_for(total, lit<Tile::capacity>, 4_c),
                ends = scratch<u32>(2_c * div_ceil(total, span)),
                parts = scratch<A>(ends.len()),
                launch(reduce_spans(), values, offsets, output, ends, parts, span, extra...),
                launch(finish_segments<Tile, Fns, Extra...>(), ends, parts, output, extra...));
            return expects(offsets.len() == output.len() + 1_c, expects_room(total, run));
        });
    }

    // A first launch, which stores nothing, finds what follows the last cut of each span.
    static constexpr auto scan_spans() {
        return kernel(cube<units>, resident<4>,
            [](In<"values", T, in_place> values, typename Cuts::Parameter, Output output, Ends ends, Parts parts,
                Span span, Scalar<"stores", bool> stores, Scalar<"exclusive", bool> exclusive, Extra...) {
                Let<"from", u32> from;
                Let<"sum", A> sum;
                Var<"earlier", typename Tile::Summary> earlier;
                auto count = cast<u32>(values.len());
                auto has_cuts = cuts[0_c] != cuts[1_c];
                auto starts_segment = has_cuts && Cuts::cut(cuts[0_c], count) <= first;
                auto carry_in = block(
                    var(earlier = Tile::nothing()),
                    Tile::own_spans(
                        earlier = Tile::follow(earlier,
                            Tile::summary_of(ends, parts, Tile::own_span, cast<u32>(part)))),
                    earlier = cube_reduce(earlier, Tile::follow),
                    Tile::begin_with(earlier[1_c]));
                auto keep_all = [=](auto before, auto total, auto) {
                    return Tile::tile.unchecked(Tile::own) = select(exclusive, before, total);
                };
                auto store = block(
                    sync_cube,  // a unit stores what others scanned
                    unroll(Tile::i, range(lit<Tile::items>),
                        if_(Tile::striped < length,
                            block(sum = Tile::tile.unchecked(Tile::striped),
                                output.unchecked(begin + Tile::striped) = Fns::result(sum, begin + Tile::striped)))),
                    pass_cuts(j, place, count, Cuts::template check<true>(j, count)));
                return in_span(count, span, ends.len() / 2_c,
                    if_(assume_uniform(stores && part != 0_c && !starts_segment), carry_in,
                        Tile::begin_with(Tile::neutral())),
                    from = assume_uniform(if_(!stores && has_cuts, place_of(cuts[1_c] - 1_c, count), first)),
                    each_tile(values, from, select(stores, cuts[0_c], cuts[1_c]), Tile::scan(own_ends, keep_all),
                        if_(stores, store)),
                    if_(!stores && unit == 0_c,
                        block(ends[2_c * part] = cast<u32>(has_cuts),
                            parts[2_c * part + 1_c] = Tile::carry[0_c][1_c])));
            });
    }

    static constexpr auto scan() {
        return steps([](In<"values", T, in_place> values, typename Cuts::Parameter offsets, Output output,
                         Scalar<"exclusive", bool> exclusive, Extra... extra) {
            Let<"span", u32> span;
            Let<"ends", u32[]> ends;
            Let<"parts", A[]> parts;
            auto total = values.len() + offsets.len();
            auto pass = [=](auto stores) {
                return launch(scan_spans(), values, offsets, output, ends, parts, span, stores, exclusive, extra...);
            };
            auto run = block(
                span = span_for(total, lit<Tile::capacity>, 4_c),
                ends = scratch<u32>(2_c * div_ceil(total, span)),
                parts = scratch<A>(ends.len()),
                if_(total > span, pass(lit<false>)),
                pass(lit<true>));
            return expects(offsets.len() != 0_c, expects(output.len() == values.len(), expects_room(total, run)));
        });
    }
};

}  // namespace cubex::detail::blocks::segments
