// A stable LSD radix sort, a byte at a time. Each pass is a reduce-then-scan: an upsweep counts the digits of every
// tile, a scan turns the counts into offsets, and a downsweep ranks and scatters the keys. Unlike in onesweep no cube
// waits for another, so it runs on devices that do not guarantee forward progress.
#pragma once
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::detail::blocks {

template <bool matches, class K, class KeyOf, class Values, class Parameters> struct Sort;

// `V` is the type of the values, if there are any. Keys are ranked by logical warps of 32 units. With `matches` a warp
// is a plane and uses `plane_match`, and otherwise its units find their peers by setting bits in shared memory.
template <bool matches, class K, class KeyOf, class... V, class... Extra>
struct Sort<matches, K, KeyOf, List<V...>, List<Extra...>> {
    using Key = ResultOf<KeyOf, Any<K>, Extra...>;
    static_assert(Int<Key> && !std::is_signed_v<Key>,
        "cubex: the key of a sort must be an unsigned integer: see ordered_bits");

    static constexpr int digits = 256;
    static constexpr int units = matches ? 384 : 256;
    static constexpr int warps = units / 32;
    static constexpr int widest = std::max({sizeof(K), sizeof(V)...});
    // Each tile has its counts in scratch memory, so one of narrow keys must not be small.
    static constexpr int portable_items = widest <= 2 ? 32 : 16;
    static constexpr int items = (matches ? 20 : portable_items) / (widest <= 4 ? 1 : 2);
    static constexpr int tile_length = units * items;
    static constexpr int most_groups = 2048;

    // CUDA would put off the loads of what cannot change until each is needed, and wait for them one by one.
    using Keys = InTensor<"keys", K, 1, in_place>;
    template <class U> using Values = InTensor<"values", U, 1, in_place>;
    using SortedKeys = OutTensor<"sorted_keys", K, 1>;
    template <class U> using SortedValues = OutTensor<"sorted_values", U, 1>;
    using Shift = Scalar<"shift", u32>;
    using GroupBits = Scalar<"group_bits", u32>;  // a group is 2^group_bits tiles, which one cube counts

    static constexpr auto tiles_of(auto keys) { return div_ceil(keys.len(), lit<tile_length>); }
    static constexpr auto digit_of = fn<"digit_of">([](auto x, auto shift, auto... extra) {
        return cast<u32>(call_leading(KeyOf{}, x, extra...) >> shift) & lit<digits - 1>;
    });

    // Defines a tile's `length` for the statements. For speed, a full tile gets code of its own, with no checks.
    static constexpr auto with_length(auto length, Keys keys, auto tile, auto... statements) {
        auto left = cast<u32>(min(keys.len() - tile * lit<tile_length>, lit<tile_length>));
        auto partial = block(length = left, statements...);
        if constexpr (matches) {
            return if_(left == lit<tile_length>, block(length = lit<tile_length>, statements...), partial);
        } else {
            return partial;
        }
    }
    // Past the end of a tile it reads the last element again, which needs no branch.
    static constexpr auto load(auto from, auto tile, auto length, auto index) {
        return from.unchecked(tile * lit<tile_length> + min(index, length - 1_c));
    }

    // A histogram of digits for each group, and for each tile that of the tiles before it in its group.
    static constexpr auto upsweep() {
        return kernel(cube<digits>, [](Keys keys, Out<"in_group", u32> in_group, Out<"groups", u32> groups,
                                        Shift shift, GroupBits bits, Extra... extra) {
            constexpr int each = tile_length / digits;
            Let<"group", usize> group;
            Let<"tile", usize> tile;
            Let<"length", u32> length;
            Let<"i", u32> i;
            VarOf<"counts", shared<u32, digits>> counts;
            VarOf<"held", local<K, each>> held;
            auto index = i * lit<digits> + unit_pos;
            return over_cubes(group, groups.len() / lit<digits>,
                var(counts, held),
                counts[unit_pos] = 0_c,
                for_(tile, range(group << bits, min((group + 1_c) << bits, tiles_of(keys))),
                    with_length(length, keys, tile,
                        unroll(i, range(lit<each>), held[i] = load(keys, tile, length, index)),
                        in_group[tile * lit<digits> + unit_pos] = counts[unit_pos],
                        sync_cube,  // each count is read before this tile adds to it
                        unroll(i, range(lit<each>),
                            if_(index < length, atomic_add(counts[digit_of(held[i], shift, extra...)], 1_c))),
                        sync_cube)),  // and is complete before it is read again
                groups[group * lit<digits> + unit_pos] = counts[unit_pos]);
        });
    }

    // A cube for each digit turns the groups' counts into their exclusive prefix sum, and finds their total.
    static constexpr auto scan() {
        return kernel(cube<256>, [](Out<"groups", u32> groups, Out<"totals", u32> totals) {
            constexpr int each = most_groups / 256;
            Let<"digit", usize> digit;
            Let<"counts", Line<u32, each>> counts;
            Let<"i", u32> i;
            Var<"sum", u32> sum;
            auto count_of = [=](auto item) { return groups[(unit_pos * lit<each> + item) * lit<digits> + digit]; };
            return over_cubes(digit, lit<digits>,
                counts = make_line<each>(count_of),
                var(sum = cube_exclusive_sum(lane_sum(counts))),
                unroll(i, range(lit<each>),
                    count_of(i) = sum,
                    sum += counts[i]),
                if_(unit_pos == 255_c, totals[digit] = sum));
        });
    }

    // Unrolling keeps a GPU's local arrays in registers. The portable variant stays small instead.
    static constexpr auto each_item(auto i, auto... statements) {
        if constexpr (matches) {
            return unroll(i, range(lit<items>), statements...);
        } else {
            return for_(i, range(lit<items>), statements...);
        }
    }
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

    // A cube sorts a tile by digit in shared memory, so that the stores that scatter it are coalesced.
    static constexpr auto downsweep_body() {
        return [](Keys keys, Values<V>... values, SortedKeys sorted_keys, SortedValues<V>... sorted_values,
                   In<"in_group", u32> in_group, In<"groups", u32> groups, In<"totals", u32> totals, Shift shift,
                   GroupBits bits, Extra... extra) {
            constexpr int padded_warps = std::bit_ceil(unsigned{warps});
            Let<"tile", usize> tile;
            Let<"length", u32> length;
            Let<"i", u32> i;
            VarOf<"counts", shared<u32, warps, digits>> counts;  // of each warp's digits, and later where they start
            VarOf<"offsets", shared<u32, digits>> offsets;       // from a place in the sorted tile to the output
            VarOf<"held", local<K, items>> held;
            VarOf<"ranks", local<u32, items>> ranks;
            VarOf<"destinations", local<u32, items>> destinations;
            auto unit = cast<u32>(unit_pos);
            auto warp = unit / 32_c;
            auto lane = unit % 32_c;
            auto index = warp * lit<32 * items> + i * 32_c + lane;  // in the tile as it is loaded
            auto place = i * lit<units> + unit;                     // in the sorted tile
            // What lies past the end has the last digit, and so stays at the end.
            auto held_digit = [=] {
                return select(index < length, digit_of(held.unchecked(i), shift, extra...), lit<digits - 1>);
            };

            // Ranks each key, from 1, among those of its warp that have its digit. The last peer keeps the count.
            Let<"digit", u32> digit;
            Let<"peers", u32> peers;
            Let<"earlier", u32> earlier;
            auto rank_keys = each_item(i,
                digit = held_digit(),
                peers = peers_of(digit, warp, lane),
                earlier = counts.unchecked(warp, digit),
                ranks.unchecked(i) = earlier + count_ones(peers << (31_c - lane)),
                sync_warp(),  // every peer has read the count before it changes
                if_((peers >> lane) == 1_c, counts.unchecked(warp, digit) = ranks.unchecked(i)),
                sync_warp());  // and the next item sees the change

            // A unit for each digit finds where each warp's keys go in the tile, and the tile's in the output. A lone
            // tile has no upsweep, so its own counts are the totals.
            Let<"by_warp", Line<u32, padded_warps>> by_warp;
            Let<"starts", Line<u32, 2>> starts;  // of the digit, in the tile and in the output
            Var<"next", u32> next;
            auto in_tile = lane_sum(by_warp);
            auto scan_digits = block(
                by_warp = make_line<padded_warps>([=](auto other) { return counts(other, unit); }),
                earlier = in_group[tile * lit<digits> + unit] + groups[(tile >> bits) * lit<digits> + unit],
                starts = cube_exclusive_sum(line(in_tile, select(totals.len() == 0_c, in_tile, totals[unit]))),
                var(next = starts[0_c] - 1_c),
                offsets[unit] = starts[1_c] + earlier - starts[0_c],
                unroll(i, range(lit<warps>),
                    counts(i, unit) = next,
                    next += by_warp[i]));

            // The keys and the values are staged in scopes of their own, so that they share storage.
            VarOf<"staged_keys", shared<K, tile_length>> staged_keys;
            Let<"key", decltype(keys[0_c])> key;
            auto scatter_keys = block(
                var(staged_keys),
                each_item(i,
                    ranks.unchecked(i) += counts.unchecked(warp, held_digit()),
                    staged_keys.unchecked(ranks.unchecked(i)) = held.unchecked(i)),
                sync_cube,  // a unit stores what others staged
                each_item(i,
                    key = staged_keys.unchecked(place),
                    destinations.unchecked(i) = offsets.unchecked(digit_of(key, shift, extra...)) + place,
                    if_(place < length, sorted_keys.unchecked(destinations.unchecked(i)) = key)));
            [[maybe_unused]] auto scatter_values = [=](auto from, auto to) {
                VarOf<"staged", shared<element_t<decltype(from)>, tile_length>> staged;
                return block(
                    var(staged),
                    each_item(i, staged.unchecked(ranks.unchecked(i)) = load(from, tile, length, index)),
                    sync_cube,  // likewise
                    each_item(i,
                        if_(place < length, to.unchecked(destinations.unchecked(i)) = staged.unchecked(place))));
            };

            return over_cubes(tile, tiles_of(keys),
                with_length(length, keys, tile,
                    var(counts, offsets, held, ranks, destinations),
                    each_item(i, held.unchecked(i) = load(keys, tile, length, index)),
                    unroll(i, range(lit<digits / 32>), counts.unchecked(warp, i * 32_c + lane) = 0_c),
                    sync_warp(),  // a warp clears only its own counts
                    rank_keys,
                    sync_cube,  // the scan reads every warp's counts
                    scan_digits,
                    sync_cube,  // and every warp reads its results
                    scatter_keys,
                    scatter_values(values, sorted_values)...));
        };
    }

    static constexpr auto downsweep() {
        if constexpr (matches) {
            return kernel(cube<units>, plane<32>, resident<2>, downsweep_body());
        } else {
            return kernel(cube<units>, downsweep_body());
        }
    }

    template <class U> using SpareValues = Let<"spare_values", U[]>;

    static constexpr auto make() {
        return steps([](Keys keys, Values<V>... values, SortedKeys sorted_keys, SortedValues<V>... sorted_values,
                         Extra... extra) {
            Let<"in_group", u32[]> in_group;
            Let<"groups", u32[]> groups;
            Let<"totals", u32[]> totals;
            Let<"spare_keys", K[]> spare_keys;
            Let<"low_bit", u32> low_bit;
            auto tiles = tiles_of(keys);
            auto bits = 32_c - leading_zeros(cast<u32>(max(div_ceil(tiles, lit<most_groups>), 1_c)) - 1_c);
            auto histograms = [=](auto rows) { return scratch<u32>(select(tiles > 1_c, rows * lit<digits>, 0_c)); };
            auto pass = [=](auto shift, auto from, auto... rest) {
                auto find_offsets = block(
                    launch(upsweep(), from, in_group, groups, shift, bits, extra...),
                    launch(scan(), groups, totals));
                return block(
                    if_(tiles > 1_c, find_offsets),
                    launch(downsweep(), from, rest..., in_group, groups, totals, shift, bits, extra...));
            };
            auto run = block(
                in_group = histograms(tiles),
                groups = histograms(div_ceil(tiles, 1_c << bits)),
                totals = histograms(1_c),
                spare_keys = scratch<K>(keys.len()),
                SpareValues<V>{} = scratch<V>(keys.len())...,
                // An even number of passes ends in the output. A key of one byte is sorted twice.
                for_(low_bit, range(0_c, lit<8 * sizeof(Key)>, 16_c),
                    if_(low_bit == 0_c,
                        pass(low_bit, keys, values..., spare_keys, SpareValues<V>{}...),
                        pass(low_bit, sorted_keys, sorted_values..., spare_keys, SpareValues<V>{}...)),
                    pass(low_bit + 8_c, spare_keys, SpareValues<V>{}..., sorted_keys, sorted_values...)));
            return maps::same_lengths(run, keys, sorted_keys, values..., sorted_values...);
        });
    }
};

template <class K, class KeyOf, class Values, class... Extra> constexpr auto radix_sort() {
    return variants(for_gpus(Sort<true, K, KeyOf, Values, List<Extra...>>::make()),
        strided(Sort<false, K, KeyOf, Values, List<Extra...>>::make()));
}

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A launcher `(keys, sorted_keys, extra...)` for tensors of rank 1, which may work in place. It orders them by
/// `key_of(x, extra...)`, an unsigned integer, and keeps equal ones in their order.
template <class K, class... Extra, class KeyOf = std::remove_const_t<decltype(ordered_bits)>>
constexpr auto sort(KeyOf = {}) {
    return detail::blocks::radix_sort<K, KeyOf, detail::blocks::List<>, Extra...>();
}

/// The same as `(keys, values, sorted_keys, sorted_values, extra...)`.
template <class K, class V, class... Extra, class KeyOf = std::remove_const_t<decltype(ordered_bits)>>
constexpr auto sort_pairs(KeyOf = {}) {
    return detail::blocks::radix_sort<K, KeyOf, detail::blocks::List<V>, Extra...>();
}

}  // namespace cubex::kernels
