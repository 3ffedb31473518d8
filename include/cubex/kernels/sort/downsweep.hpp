// The second half of a pass of a radix sort. A cube sorts a tile by digit in shared memory, so that the stores that
// scatter it are coalesced.
#pragma once
#include <cubex/kernels/sort/radix.hpp>

namespace cubex::detail::blocks {

template <class U> using SortValues = InTensor<"values", U, 1, in_place>;
template <class U> using SortedValues = OutTensor<"sorted_values", U, 1>;
template <class U, int length> using Staged = VarOf<"staged", shared<U, length>>;
template <class U, int items> using Carried = VarOf<"carried", local<U, items>>;

template <class R, class Values, class Parameters> struct Downsweep;

template <class R, class... V, class... Extra> struct Downsweep<R, List<V...>, List<Extra...>> {
    using K = typename R::Element;
    static constexpr bool matches = R::matches;
    static constexpr int digits = R::digits;
    static constexpr int units = R::units;
    static constexpr int warps = R::warps;
    using Keys = typename R::Keys;
    using SortedKeys = OutTensor<"sorted_keys", K, 1>;

    static constexpr auto sync_warp() {
        if constexpr (matches) {
            return sync_plane();
        } else {
            return sync_cube();
        }
    }
    // A bit for each unit of the warp that has this digit.
    static constexpr auto peers_of(auto digit, auto warp, auto lane) {
        if constexpr (matches) {
            return plane_match(cast<u8>(digit))[0_c];
        } else {
            VarOf<"masks", shared<u32, warps, digits>> masks;
            return block(
                var(masks),
                atomic_store(masks(warp, digit), 0_c),
                sync_cube,  // a mask is cleared before a bit is set
                atomic_or(masks(warp, digit), 1_c << lane),
                sync_cube,  // and has all its bits before it is read
                masks(warp, digit));
        }
    }

    // Where tiles are few nothing scans their counts. This gives a digit's keys in the earlier tiles, and in all.
    static constexpr auto add_up = fn<"add_up">([](auto groups, auto tile, auto digit) {
        constexpr int batch = 16;
        Let<"first", usize> first;
        Let<"i", u32> i;
        Let<"counts", Line<u32, batch>> counts;
        Var<"sums", Line<u32, 2>> sums;
        return block(
            var(sums = empty<Line<u32, 2>>()),
            for_(first, range(0_c, groups.len() / lit<digits>, lit<batch>),
                counts = make_line<batch>([=](auto other) { return groups[(first + other) * lit<digits> + digit]; }),
                unroll(i, range(lit<batch>), sums += line(select(first + i < tile, counts[i], 0_c), counts[i]))),
            sums);
    });

    // Sorts `length` keys from `begin`, `rounds` to a unit. `others` is what `add_up` gives, or zeros for a lone tile.
    // With `again` it reads what it wrote last time.
    template <bool is_full>
    static constexpr auto sort_tile(Keys keys, SortValues<V>... values, SortedKeys sorted_keys,
        SortedValues<V>... sorted_values, auto begin, auto length, auto rounds, auto others,
        auto shift, auto again, Extra... extra) {
        constexpr int items = is_full ? R::full_items : R::short_items;
        Let<"i", u32> i;
        VarOf<"counts", shared<u32, std::size_t{warps} * digits>> counts;  // of each warp's digits, then their starts
        // From a place in the sorted tile to the output.
        VarOf<"offsets", shared<u32, digits>> offsets;
        VarOf<"held", local<K, items>> held;
        VarOf<"ranks", local<u32, items>> ranks;
        VarOf<"destinations", local<u32, items>> destinations;
        auto unit = cast<u32>(unit_pos);
        auto warp = unit / 32_c;
        auto lane = unit % 32_c;
        auto first_index = warp * 32_c * rounds + lane;  // in the tile as it is loaded
        auto index = first_index + i * 32_c;
        auto place = i * lit<units> + unit;  // in the sorted tile
        auto each_item = [=](auto... statements) {
            if constexpr (is_full) {
                return unroll(i, range(rounds), statements...);
            } else {
                return for_(i, range(rounds), statements...);
            }
        };
        auto load = [=](auto into, auto from, [[maybe_unused]] auto to) {
            if constexpr (is_full) {
                return R::load_full(into, from, begin + first_index, 32_c);
            } else {
                // Past the end of a tile it reads the last element again, which needs no branch.
                auto at = begin + min(index, length - 1_c);
                return if_(again,
                    each_item(into.unchecked(i) = to.unchecked(at)),
                    each_item(into.unchecked(i) = from.unchecked(at)));
            }
        };
        auto store = [=](auto to, auto value) {
            auto offset = destinations.unchecked(i) * select(lit<is_full>, 1_c, to.stride(0_c));
            return if_(place < length, to.storage().unchecked(std::move(offset)) = std::move(value));
        };

        // Ranks each key, from 1, among those of its warp that have its digit. The last peer keeps the count. The high
        // half of a count is its own index, so that one register has both a rank and the count that it came from.
        Let<"digit", u32> digit;
        Let<"peers", u32> peers;
        auto cleared = warp * lit<digits> + i * 32_c + lane;
        auto counted = warp * lit<digits> + digit;
        auto rank_keys = block(
            unroll(i, range(lit<digits / 32>), counts.unchecked(cleared) = cleared << 16_c),
            sync_warp(),  // a warp clears only its own counts
            each_item(
                // What lies past the end has the last digit, and so stays at the end.
                digit = select(index < length, R::digit_of(held.unchecked(i), shift, extra...), lit<digits - 1>),
                peers = peers_of(digit, warp, lane),
                ranks.unchecked(i) = counts.unchecked(counted) + count_ones(peers << (31_c - lane)),
                sync_warp(),  // every peer has read the count before it changes
                if_((peers >> lane) == 1_c, counts.unchecked(counted) = ranks.unchecked(i)),
                sync_warp()));  // and the next item sees the change

        // A unit for each digit finds where each warp's keys go in the tile, and the tile's in the output.
        Let<"by_warp", Line<u32, warps>> by_warp;
        Let<"starts", Line<u32, 2>> starts;  // of the digit, in the tile and in the output
        Var<"next", u32> next;
        auto in_tile = lane_sum(by_warp);
        auto count_of = [=](auto other) { return other * lit<digits> + unit; };
        auto scan_digits = block(
            by_warp = make_line<warps>([=](auto other) { return counts[count_of(other)] & 0xFFFF_c; }),
            starts = cube_exclusive_sum(line(in_tile, select(length == keys.len(), in_tile, others[1_c]))),
            var(next = starts[0_c] - 1_c),
            offsets[unit] = starts[1_c] + others[0_c] - starts[0_c],
            unroll(i, range(lit<warps>),
                counts[count_of(i)] = next - (count_of(i) << 16_c),
                next += by_warp[i]));

        // The keys and the values are staged in scopes of their own, so that they share storage.
        VarOf<"staged_keys", shared<K, std::size_t{units} * items>> staged_keys;
        Let<"key", decltype(keys[0_c])> key;
        auto scatter_keys = block(
            var(staged_keys),
            each_item(ranks.unchecked(i) += counts.unchecked(ranks.unchecked(i) >> 16_c)),
            each_item(staged_keys.unchecked(ranks.unchecked(i)) = held.unchecked(i)),
            sync_cube,  // a unit stores what others staged
            each_item(
                key = staged_keys.unchecked(place),
                destinations.unchecked(i) = offsets.unchecked(R::digit_of(key, shift, extra...)) + place,
                store(sorted_keys, key)));
        [[maybe_unused]] auto scatter_values = [=](auto from, auto to, auto staged, auto carried) {
            return block(
                var(staged, carried),
                load(carried, from, to),
                each_item(staged.unchecked(ranks.unchecked(i)) = carried.unchecked(i)),
                sync_cube,  // likewise
                each_item(store(to, staged.unchecked(place))));
        };

        return block(
            var(counts, offsets, held, ranks, destinations),
            load(held, keys, sorted_keys),
            rank_keys,
            sync_cube,  // the scan reads every warp's counts
            scan_digits,
            sync_cube,  // and every warp reads its results
            scatter_keys,
            scatter_values(values, sorted_values, Staged<V, units * items>{}, Carried<V, items>{})...);
    }

    // A lone tile has no upsweep, and takes all its passes in one launch. Any more parameters, and those of a sort of
    // pairs would not fit the 128 bytes of Vulkan's push constants.
    static constexpr auto body() {
        return [](Keys keys, SortValues<V>... values, SortedKeys sorted_keys, SortedValues<V>... sorted_values,
                   In<"in_group", u32> in_group, In<"groups", u32> groups, In<"totals", u32> totals,
                   typename R::Shift shift, typename R::Full full, typename R::Each each, Extra... extra) {
            constexpr int full_length = units * R::full_items;
            Let<"tile", usize> tile;
            Let<"others", Line<u32, 2>> others;
            Let<"begin", usize> begin;
            Let<"length", u32> length;
            Let<"pass", u32> pass;
            auto tiles = R::tiles_of(keys, full, each);
            auto passes = select(groups.len() == 0_c, lit<u32{sizeof(typename R::template Key<Extra...>)}>, 1_c);
            auto own = [=](auto counts, auto row) { return counts[row * lit<digits> + unit_pos]; };
            auto scanned = line(own(in_group, tile) + own(groups, tile >> R::group_bits(tiles)), totals[unit_pos]);
            auto sort_short = block(
                others = if_(totals.len() != 0_c, scanned, add_up(groups, tile, unit_pos)),
                begin = R::begin_of(tile, full, each),
                length = R::length_of(begin, each, keys),
                for_(pass, range(passes),
                    if_(pass != 0_c, sync_cube),  // a unit loads what others stored
                    sort_tile<false>(keys, values..., sorted_keys, sorted_values..., begin, length,
                        div_ceil(length, lit<units>), others, shift + 8_c * pass, pass != 0_c, extra...)));
            if constexpr (matches) {
                auto sort_full = block(
                    others = scanned,
                    sort_tile<true>(keys, values..., sorted_keys, sorted_values..., tile * lit<full_length>,
                        lit<full_length>, lit<R::full_items>, others, shift, lit<false>, extra...));
                return over_cubes(tile, tiles, if_(tile < full, sort_full, sort_short));
            } else {
                return over_cubes(tile, tiles, sort_short);
            }
        };
    }

    static constexpr auto scatter() {
        if constexpr (matches) {
            return kernel(cube<units>, plane<32>, resident<2>, body());
        } else {
            return kernel(cube<units>, body());
        }
    }
};

}  // namespace cubex::detail::blocks
