// A single-pass scan with decoupled look-back (Merrill and Garland, 2016). Each tile publishes its aggregate, and the
// last of each window of 256 tiles also its inclusive prefix. A tile joins the prefix of the window before its own and
// every aggregate since, however far other tiles have got, so the order of the sums is the same on every run.
//
// CUDA guarantees forward progress to a cube that has started, so there a tile spins for as long as it takes. Vulkan
// does not. There a tile times out, and two fallback launches, which otherwise do nothing, finish its work.
#pragma once
#include <cubex/kernels/scan/tiles.hpp>

namespace cubex::detail::blocks {

template <class Base, int rank, class IsExclusive, class... Extra> struct LookBack {
    using A = typename Base::A;
    template <Tier tier> using Input = InTensor<"input", Line<typename Base::Element, tier.lanes>, rank, in_place>;
    template <Tier tier> using Output = OutTensor<"output", Line<typename Base::Result, tier.lanes>, rank>;
    // The first word counts the tiles that have started, or on Vulkan says that one timed out. The tiles' aggregates
    // follow it, and the windows' prefixes run back from the end.
    using Status = Out<"status", u64>;
    using Tiles = Scalar<"tiles", u32>;  // in a row

    static constexpr int units = Base::units;  // also the tiles of a window, since each unit polls one
    static constexpr int items = Base::most_items;
    static constexpr int length = units * items;
    static constexpr int most_polls = 2000;
    static constexpr auto join = Base::join;

    // A status word holds a value and its flags. One relaxed atomic moves both, so no fence is needed.
    static constexpr auto ready = 0x1'0000'0000_c;
    static constexpr auto timed_out = 0x2'0000'0000_c;
    static constexpr auto word_of(auto value) { return cast<u64>(bit_cast<Bits<A>>(std::move(value))) | ready; }
    static constexpr auto value_of(auto word) { return bit_cast<A>(cast<Bits<A>>(std::move(word))); }

    // A tile's `number` counts through all rows, and its `index` through its own.
    static constexpr auto aggregate_word(auto status, auto number) { return status[number + 1_c]; }
    static constexpr auto prefix_word(auto status, auto number) {
        return status[status.len() - 1_c - number / lit<units>];
    }

    // The join of all the tiles before this one in its row, and whether one of them was not ready in time. Unit 0 polls
    // the last window's prefix, and each later unit one aggregate of this window.
    template <bool spins>
    static constexpr auto look_back = fn<"look_back">([](auto status, auto number, auto index) {
        Var<"word", u64> word;
        Var<"polls", u32> polls;
        auto unit = cast<u32>(unit_pos);
        auto other = number - index % lit<units> + unit - 1_c;
        auto place = select(unit == 0_c, status.len() - 1_c - other / lit<units>, other + 1_c);
        auto has_predecessor = unit <= index % lit<units> && (unit > 0_c || index >= lit<units>);
        auto poll = block(word = atomic_load(status[place]), polls += 1_c);
        auto join_flagged = fn<"join_flagged">(
            [](auto a, auto b) { return tuple(join(a[0_c], b[0_c]), lit<!spins> && (a[1_c] | b[1_c])); });
        return block(
            var(word = word_of(Base::neutral()), polls = 0_c),
            if_(has_predecessor, block(poll, while_(word == 0_c && (lit<spins> || polls < lit<most_polls>), poll))),
            cube_reduce(tuple(value_of(word), lit<!spins> && (word & ready) == 0_c), join_flagged));
    });

    template <Tier tier, bool spins>
    static constexpr auto scan_tile = fn<"scan_tile">([](auto number, auto input, auto output, auto status, auto tiles,
                                                          auto... extra) {
        using Tile = typename Base::template Tile<tier.lanes, items>;
        VarOf<"tile", Tile::declared> tile;
        Let<"index", u32> index;
        Let<"at", Coordinates> at;
        Let<"sum", A> sum;        // of this unit's items
        Let<"before", A> before;  // of the earlier units' items
        Let<"prefix", A> prefix;  // of the earlier tiles
        Let<"missed", bool> missed;
        auto unit = cast<u32>(unit_pos);
        auto bits = cast<u32>(lit<log2_of<units>>);
        auto own = unit * lit<items + 1>;
        auto is_last = unit == lit<units - 1>;
        auto begin = cast<usize>(index) * lit<length>;
        auto count = cast<u32>(min(input.shape(lit<rank - 1>) - begin, lit<length>));
        auto start = [=](auto x) { return row_start(x, at) + begin / lit<tier.lanes> * step_of(x); };
        auto leave_to_fallback = block(
            atomic_or(aggregate_word(status, number), timed_out),
            atomic_store(status[0_c], 1_c));
        auto finish = block(
            Tile::scan(tile, own, join(prefix, before), IsExclusive{}(extra...)),
            sync_cube,  // a unit stores what others scanned
            Tile::store(tile, 0_c, output, start(output), count, unit, bits, extra...));
        return block(
            var(tile),
            index = number % tiles,
            at = coordinates<rank - 1>(number / tiles, shape_of(input)),
            Tile::load(tile, 0_c, input, start(input), count, unit, bits, extra...),
            sync_cube,  // a unit scans what others loaded
            sum = Tile::total(tile, own),
            before = cube_exclusive_scan(sum, Base::neutral(), join),
            // Publishing comes before waiting, so that the tiles of a window do not wait in a chain.
            if_(is_last, atomic_store(aggregate_word(status, number), word_of(join(before, sum)))),
            tuple(prefix, missed) = look_back<spins>(status, number, index),
            if_(is_last && index % lit<units> == lit<units - 1>,
                atomic_store(prefix_word(status, number),
                    select(missed, timed_out, word_of(join(prefix, join(before, sum)))))),
            // A tile that timed out stores nothing, since the fallback reads its input again, perhaps in place.
            if_(missed, if_(is_last, leave_to_fallback), finish));
    });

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

    template <Tier tier, bool spins> static constexpr auto every_tile() {
        return kernel(cube<units>, [](Input<tier> input, Output<tier> output, Status status, Tiles tiles,
                                       Extra... extra) {
            Let<"position", usize> position;
            Let<"number", u32> number;
            auto body = over_cubes(position, rows_of(input) * tiles,
                number = if_(lit<spins>, next_tile(status), cast<u32>(position)),
                scan_tile<tier, spins>(number, input, output, status, tiles, extra...));
            return when_in<tier>(lit<length>, body, input, output);
        });
    }

    // The first fallback. Every aggregate is ready by now, so a cube for each row makes its windows' prefixes in turn.
    static constexpr auto redo_prefixes() {
        return kernel(cube<units>, [](Status status, Tiles tiles, Scalar<"rows", usize> rows) {
            Let<"row", usize> row;
            Let<"index", u32> index;
            Let<"prefix", A> prefix;
            auto number = cast<u32>(row) * tiles + index;
            auto each_window = for_(index, range(lit<units - 1>, tiles, lit<units>),
                prefix = look_back<true>(status, number, index)[0_c],
                if_(unit_pos == 0_c,
                    atomic_store(prefix_word(status, number),
                        word_of(join(prefix, value_of(aggregate_word(status, number)))))),
                sync_cube);  // the next window's look-back polls that word
            return over_cubes(row, rows, if_(status[0_c] != 0_c, each_window));
        });
    }

    // The second scans the tiles that timed out. Every word is ready, so no look-back waits.
    static constexpr auto redo_tiles() {
        return kernel(cube<units>, [](Input<in_general> input, Output<in_general> output, Status status, Tiles tiles,
                                       Extra... extra) {
            Let<"first", usize> first;
            Let<"number", u32> number;
            auto all = cast<u32>(rows_of(input) * tiles);
            auto each_tile = for_(number, range(cast<u32>(first), all, cast<u32>(cube_count)),
                if_(assume_uniform((atomic_load(aggregate_word(status, number)) & timed_out) != 0_c),
                    scan_tile<in_general, true>(number, input, output, status, tiles, extra...)));
            return over_cubes(first, min(all, 4_c * device_cores), if_(status[0_c] != 0_c, each_tile));
        });
    }

    template <bool spins> static constexpr auto run(auto input, auto output, Extra... extra) {
        constexpr auto scan_tiles =
            by_tier<Base::lines, in_scalars, in_general>([]<Tier tier> { return every_tile<tier, spins>(); });
        Let<"status", u64[]> status;
        auto tiles = cast<u32>(div_ceil(input.shape(lit<rank - 1>), lit<length>));
        auto all = rows_of(input) * tiles;
        auto allocate = status = scratch<u64>(all + all / lit<units> + 2_c);
        auto pass = block(launch(clear<u64>, status), launch(scan_tiles, input, output, status, tiles, extra...));
        if constexpr (spins) {
            return block(allocate, pass);
        } else {
            return block(
                allocate,
                pass,
                launch(wide_indices(redo_prefixes()), status, tiles, rows_of(input)),
                launch(general(redo_tiles()), input, output, status, tiles, extra...));
        }
    }
};

}  // namespace cubex::detail::blocks
