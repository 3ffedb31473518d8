// What the kernels of a scan share. A tile is transposed through shared memory, so that its loads and stores are
// coalesced while each unit scans consecutive elements.
#pragma once
#include <cubex/kernels/common/teams.hpp>
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::detail::blocks {

template <class T, class Identity, class Join, class Before, class After, class... Extra> struct Scanning {
    using Element = T;
    using A = ResultOf<Before, Any<Widened<T>>, Extra...>;  // the accumulator
    using Result = ResultOf<After, Any<A>, Extra...>;

    static constexpr int units = 256;
    // Items are the elements that one unit takes of a tile.
    static constexpr int most_items = int{std::bit_floor(std::clamp<std::size_t>(128 / sizeof(A), 1, 32))};
    static constexpr int few_items = std::min(most_items, 8);
    static constexpr Tier lines{std::min(in_lines<T, Result>.lanes, few_items)};
    static constexpr Join join{};
    // A literal takes the accumulator's type.
    static constexpr auto neutral() {
        Let<"identity", A> identity;
        return block(identity = Identity{}, identity);
    }
    static constexpr auto term =
        fn<"term">([](auto x, auto... extra) { return call_leading(Before{}, cast<Widened<T>>(x), extra...); });
    static constexpr auto result =
        fn<"result">([](auto total, auto... extra) { return call_leading(After{}, total, extra...); });

    using Totals = Out<"totals", A>;  // of the parts of each row

    static constexpr auto team_for(auto columns) { return team_bits<units>(div_ceil(columns, lit<few_items>)); }

    // Makes each row of totals its exclusive scan. A team takes a row, and each member consecutive totals.
    static constexpr auto across_parts() {
        return general(kernel(cube<units>, [](Totals totals, Scalar<"parts", usize> parts) {
            Let<"group", usize> group;
            Let<"own", A[]> own;
            Let<"done", usize> done;
            Let<"i", u32> i;
            Var<"sum", A> sum;
            VarOf<"held", local<A, few_items>> held;
            auto bits = team_for(parts);
            auto member = cast<u32>(unit_pos) & ((1_c << bits) - 1_c);
            auto first = team_number<units>(group, bits) * parts;
            auto each = turns_of(parts, bits);
            auto each_total = [=](auto... statements) {
                return for_(done, range(0_c, own.len(), lit<few_items>),
                    unroll(i, range(lit<few_items>), held[i] = if_(done + i < own.len(), own[done + i], neutral())),
                    unroll(i, range(lit<few_items>), statements..., sum = join(sum, held[i])));
            };
            return over_cubes(group, div_ceil(totals.len() / parts, lit<units> >> bits),
                own = totals.slice(first + member * each, first + min(member * each + each, parts)),
                var(held, sum = neutral()),
                each_total(),
                sum = team_exclusive_scan(sum, neutral(), join, member, bits),
                each_total(own[done + i] = sum));
        }));
    }

    // Each unit has `items` elements and one of padding, which avoids bank conflicts. A team of 2^bits units moves
    // `count` elements, which begin at `start` in the tensor's storage and at `base` in the tile. A unit stores from
    // the very slots that it loads into, so no barrier is needed between one tile's store and the next one's load.
    template <int lanes, int items> struct Tile {
        static constexpr int width = std::min(items, 16);  // of a batch, which a unit holds as one line
        static constexpr int batches = items / width;
        static constexpr int pieces = width / lanes;  // the loads or stores of a batch
        static constexpr auto declared = shared<A, std::size_t{units} * (items + 1)>;

        static constexpr auto first_piece(auto batch, auto member, auto bits) {
            return (batch * lit<pieces> << bits) + member;
        }
        // Where the piece that holds a lane of a batch begins.
        static constexpr auto column_of(auto first, auto lane, auto bits) {
            return (first + (lane / lit<lanes> << bits)) * lit<lanes>;
        }
        static constexpr auto slot_of(auto base, auto column, auto lane) {
            return base + column + column / lit<items> + lane % lit<lanes>;
        }

        static constexpr auto load = fn<"load_tile">(
            [](auto tile, auto base, auto input, auto start, auto count, auto member, auto bits, auto... extra) {
                Let<"batch", u32> batch;
                Let<"lane", u32> lane;
                VarOf<"held", local<Line<T, width>, batches>> held;
                auto run = run_of(input, start, count / lit<lanes>, step_of(input));
                auto first = first_piece(batch, member, bits);
                auto column = column_of(first, lane, bits);
                return block(
                    var(held),
                    // Every load is in flight before the first is used.
                    unroll(batch, range(lit<batches>),
                        held.unchecked(batch) = load_spread<pieces>(run, first, 1_c << bits)),
                    unroll(batch, range(lit<batches>), lane, range(lit<width>),
                        tile.unchecked(slot_of(base, column, lane)) =
                            select(column < count, term(held.unchecked(batch)[lane], extra...), neutral())));
            });

        static constexpr auto store = fn<"store_tile">(
            [](auto tile, auto base, auto output, auto start, auto count, auto member, auto bits, auto... extra) {
                Let<"batch", u32> batch;
                auto run = run_of(output, start, count / lit<lanes>, step_of(output));
                auto first = first_piece(batch, member, bits);
                auto result_in = [=](auto lane) {
                    return result(tile.unchecked(slot_of(base, column_of(first, lane, bits), lane)), extra...);
                };
                return unroll(batch, range(lit<batches>),
                    store_spread(run, first, 1_c << bits, make_line<width>(result_in)));
            });

        // The join of a unit's items, which begin at `own`.
        static constexpr auto total = fn<"reduce_items">([](auto tile, auto own) {
            Let<"i", u32> i;
            Var<"sum", A> sum;
            return block(
                var(sum = tile.unchecked(own)),
                unroll(i, range(1_c, lit<items>), sum = join(sum, tile.unchecked(own + i))),
                sum);
        });

        // Scans them in place. `prefix` is the join of everything before them.
        static constexpr auto scan = fn<"scan_items">([](auto tile, auto own, auto prefix, auto exclusive) {
            Let<"i", u32> i;
            Let<"before", A> before;
            Var<"sum", A> sum;
            return block(
                var(sum = prefix),
                unroll(i, range(lit<items>),
                    before = sum,
                    sum = join(sum, tile.unchecked(own + i)),
                    tile.unchecked(own + i) = select(exclusive, before, sum)));
        });
    };
};

}  // namespace cubex::detail::blocks
