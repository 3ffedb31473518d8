// A segmented scan of strips in a single pass. Where rows are short a tile holds whole ones, and needs nothing of
// another. Otherwise it looks back as far as the start of its first row.
//
// CUDA guarantees forward progress to a cube that has started, so there a tile spins for as long as it takes. Vulkan
// does not. There a tile times out, and two fallback launches, which otherwise do nothing, finish its work. A tile
// cannot instead add up the input of the one that is late, since that may be overwriting it.
#pragma once
#include <cubex/kernels/scan/look_back.hpp>
#include <cubex/kernels/scan/strips.hpp>

namespace cubex::detail::blocks {

template <class Base, class IsExclusive, class... Extra> struct SinglePass {
    using A = typename Base::A;
    using Tiles = Strips<Base, IsExclusive>;
    using Chain = LookBack<Base>;
    using Input = typename Tiles::Input;
    using Output = typename Tiles::Output;
    // Its first word counts the tiles that have started, or with a `patience` says that one timed out.
    using Status = typename Chain::Status;
    using Columns = Scalar<"columns", usize>;
    using Span = Scalar<"span", u32>;    // of a tile
    using Count = Scalar<"tiles", u32>;  // in a strip
    using Flagged = decltype(tuple(lit<false>, empty<A>()));

    static constexpr int units = Tiles::units;
    static constexpr int lanes = Tiles::lanes;
    static constexpr int capacity = Tiles::capacity;

    // Cubes may start in any order. With tiles numbered by an atomic counter, a cube only ever waits for cubes that
    // have started, and so cannot deadlock.
    static constexpr auto next_tile(Status status) {
        VarOf<"ticket", shared<u32, 1>> ticket;
        return block(
            var(ticket),
            if_(unit_pos == 0_c, ticket[0_c] = cast<u32>(atomic_add(status[0_c], 1_c))),
            sync_cube,
            ticket[0_c]);
    }

    // With no status, no tile looks back. As the second fallback, `mends`, it takes only the tiles that timed out.
    //
    // A tile of `span` elements may be several pieces of `each` to a unit. It reduces them all, looks back, and scans
    // the last, which is still in shared memory. The others it then loads again, most likely from the L2 cache.
    template <Tier tier> static constexpr auto scan_tiles() {
        auto body = [](Input input, Output output, Status status, Columns columns, Count tiles, Span span,
                        Scalar<"each", u32> each, Scalar<"pattern", u32> pattern, Scalar<"patience", u32> patience,
                        Scalar<"mends", bool> mends, Extra... extra) {
            Let<"position", usize> position;
            Let<"number", u32> number;
            Let<"turn", u32> turn;
            Let<"column", usize> column;
            Let<"items", u32> items;  // of this unit
            Let<"ahead", u32> ahead;
            Let<"in_plane", Flagged> in_plane;  // the inclusive scan of the units' totals
            Let<"plane", usize> plane;
            Var<"word", u64> word;          // the earlier tiles
            Var<"before", Flagged> before;  // what comes before this unit in the tile
            Var<"total", Flagged> total;
            VarOf<"tile", shared<typename Tiles::Slot, capacity>> tile;
            VarOf<"planes", shared_per_plane<element_t<Flagged>>> planes;
            VarOf<"carry", shared<u64, 1>> carry;

            auto all = cast<u32>(input.shape(0_c)) * tiles;
            auto strip = cast<usize>(number / tiles);
            auto start = cast<usize>(number % tiles) * span;
            auto length = cast<u32>(min(input.shape(1_c) - start, span));
            auto last = (length - 1_c) / (each * lit<units>);  // piece
            auto done = select(turn <= last, turn, turn - last - 1_c) * each * lit<units>;
            auto count = min(length - done, each * lit<units>);
            auto own = cast<u32>(unit_pos) * each;
            auto period = cast<u32>(min(columns, lit<2 * capacity>));
            auto first_head = cast<u32>(select(column == 0_c, 0_c, min(columns - column, lit<capacity>)));
            auto is_chained = status.len() != 0_c;
            auto nothing = [] { return tuple(lit<false>, Base::neutral()); };

            auto scan_units = block(
                if_(unit_pos_plane + 1_c == plane_dim || unit_pos == lit<units - 1>, planes[plane_pos] = in_plane),
                sync_cube,  // every unit reads every plane's total
                for_(plane, range(plane_count),
                    before = select(plane == plane_pos, total, before),
                    total = Tiles::segmented(total, planes.unchecked(plane))),
                before = select(unit_pos_plane == 0_c, before,
                    Tiles::segmented(before, plane_shuffle_up(in_plane, 1_c))));
            auto index = number % tiles - cast<u32>((start - start % columns) / span);
            auto look_back = block(
                word = Chain::word_of(total[1_c]),
                if_(unit_pos == 0_c, atomic_store(Chain::aggregate_word(status, number), word)),
                word = Chain::look_back(status, number, index, total[1_c], !total[0_c], patience),
                if_(unit_pos == 0_c, carry[0_c] = word));
            auto find_carry = block(
                if_(plane_pos == 0_c, look_back),
                sync_cube,  // every unit reads the carry
                word = carry[0_c]);
            auto leave_to_fallback = block(
                atomic_or(Chain::aggregate_word(status, number), Chain::timed_out),
                atomic_or(status[0_c], Chain::timed_out));
            auto finish = block(
                Tiles::scan_items(tile, own, items, ahead, period, pattern,
                    Tiles::segmented(tuple(lit<false>, Chain::value_of(word)), before)[1_c], extra...),
                sync_cube,  // a unit stores what others scanned
                Tiles::template move<true, tier.lanes>(tile, output, strip, start + done, count));
            auto scan_tile = block(
                var(tile, planes, carry, total = nothing(), word = Chain::word_of(Base::neutral())),
                for_(turn, range(2_c * last + 1_c),
                    Tiles::template move<false, tier.lanes>(tile, input, strip, start + done, count),
                    column = (start + done) % columns,
                    items = min(saturating_sub(div_ceil(count, lit<lanes>) * lit<lanes>, own), each),
                    ahead = Tiles::next_head(own, first_head, period),
                    sync_cube,  // a unit scans what others loaded
                    in_plane = scan_in_plane(Tiles::reduce_items(tile, own, items, ahead, period, extra...),
                        Tiles::segmented),
                    var(before = nothing()),
                    scan_units,
                    if_(turn == last, block(if_(is_chained, find_carry), total = nothing())),
                    // A tile that timed out stores nothing, since the fallback reads its input again, perhaps in place.
                    if_(assume_uniform(turn >= last && word != Chain::timed_out), finish)),
                if_(word == Chain::timed_out && unit_pos == 0_c, std::move(leave_to_fallback)));

            auto first = assume_uniform(if_(is_chained && patience == 0_c, next_tile(status), cast<u32>(position)));
            if constexpr (tier.general) {
                auto is_wanted = [=](auto flags) {
                    return assume_uniform(!mends || atomic_load(std::move(flags)) >= Chain::timed_out);
                };
                return over_cubes(position, select(mends, min(all, 4_c * device_cores), all),
                    if_(is_wanted(status[0_c]),
                        for_(number, range(std::move(first), all, cast<u32>(cube_count)),
                            if_(is_wanted(Chain::aggregate_word(status, number)), scan_tile))));
            } else {
                return when(!mends && Tiles::has_lines(input) && Tiles::has_lines(output),
                    over_cubes(position, all, number = std::move(first), scan_tile));
            }
        };
        return kernel(cube<units>, resident<7>, body);
    }

    // The first fallback. Every tile's aggregate is ready by now, so a plane takes a row and ends its groups in turn.
    static constexpr auto redo_groups() {
        return wide_indices(kernel(cube<128>, [](Status status, Columns columns, Count tiles, Span span,
                                                  Scalar<"rows", usize> rows, Scalar<"in_strip", usize> in_strip) {
            Let<"position", usize> position;
            Let<"row", usize> row;
            Let<"first", u32> first;
            Let<"index", u32> index;
            Let<"word", u64> word;
            auto radix = cast<u32>(plane_dim);
            auto begin = row % in_strip * columns;
            auto number = cast<u32>(row / in_strip) * tiles + first + index;
            auto end_group = block(
                word = Chain::aggregate_word(status, number),
                Chain::look_back(status, number, index, Chain::value_of(word), lit<true>, 1_c));
            auto each_row = for_(row, range(position, rows, cube_count),
                first = cast<u32>(begin / span),
                for_(index, range(radix - 1_c, cast<u32>((begin + columns) / span) - first, radix),
                    if_(plane_pos == 0_c, std::move(end_group)),
                    sync_cube));  // the next look-back polls what this one published
            return over_cubes(position, min(rows, device_cores),
                if_(assume_uniform(status[0_c] >= Chain::timed_out), each_row));
        }));
    }

    // Each row of `input` and `output` is a strip of rows of `columns`.
    template <bool times_out>
    static constexpr auto run(auto input, auto output, auto strips, auto length, auto columns, auto patience,
        Extra... extra) {
        constexpr auto scan = variants(strided(scan_tiles<Base::lines>()), general(scan_tiles<in_general>()));
        Let<"most", usize> most;
        Let<"span", u32> span;
        Let<"each", u32> each;
        Let<"tiles", u32> tiles;
        Let<"status", u64[]> status;
        Let<"bit", usize> bit;
        Var<"pattern", u32> pattern;
        // The fewest elements that are whole rows and whole lines, or else a whole strip.
        auto whole = min(columns * (lit<lanes> >> trailing_zeros(cast<u32>(columns) | lit<lanes>)),
            div_ceil(length, lit<lanes>) * lit<lanes>);
        // A short scan has smaller tiles, so as to use more cores, unless they could then not keep rows whole.
        auto lines = min(div_ceil(strips * length, lit<units * lanes> * device_cores), lit<Tiles::pieces>) | 1_c;
        // On Vulkan, tiles of two pieces are quicker, but not where converting narrow elements bounds the kernel.
        auto may_be_long = lit<(times_out && sizeof(typename Base::Element) >= 4)>;
        auto is_long = may_be_long && strips * length >= 16_c * device_cores * lit<capacity>;
        auto pass = [=](auto mends) {
            return launch(scan, input, output, status, columns, tiles, span, each, pattern, patience, mends, extra...);
        };
        auto first_pass = block(launch(clear<u64>, status), pass(lit<false>));
        auto passes = [=] {
            if constexpr (times_out) {
                auto in_strip = length / columns;
                auto fallbacks = block(
                    launch(redo_groups(), status, columns, tiles, span, strips * in_strip, in_strip),
                    pass(lit<true>));
                return block(first_pass, if_(status.len() != 0_c, fallbacks));
            } else {
                return first_pass;
            }
        };
        return block(
            most = lines * lit<units * lanes>,
            span = cast<u32>(
                select(whole <= lit<capacity>, max(most / whole, 1_c) * whole, select(is_long, 2_c * most, most))),
            each = min(div_ceil(span, lit<units * lanes>) | 1_c, lit<Tiles::pieces>) * lit<lanes>,
            tiles = cast<u32>(div_ceil(length, span)),
            status = scratch<u64>(select(whole > lit<capacity>, Chain::words_for(strips * tiles), 0_c)),
            var(pattern = 0_c),
            for_(bit, range(0_c, lit<lanes>, columns), pattern |= 1_c << cast<u32>(bit)),
            passes());
    }
};

}  // namespace cubex::detail::blocks
