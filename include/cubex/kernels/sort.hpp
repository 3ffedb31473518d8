// A stable LSD radix sort, a byte at a time. Each pass is a reduce-then-scan: an upsweep counts the digits of every
// tile, a scan turns the counts into offsets, and a downsweep ranks and scatters the keys. Unlike in onesweep no cube
// waits for another, so it runs on devices that do not guarantee forward progress.
#pragma once
#include <cubex/kernels/sort/downsweep.hpp>
#include <cubex/kernels/sort/draw.hpp>
#include <cubex/kernels/sort/search.hpp>
#include <cubex/kernels/sort/upsweep.hpp>

namespace cubex::detail::blocks {

template <bool matches, class K, class KeyOf, class Values, class Parameters> struct Sort;

// `V` is the type of the values, if there are any.
template <bool matches, class K, class KeyOf, class... V, class... Extra>
struct Sort<matches, K, KeyOf, List<V...>, List<Extra...>> {
    using Key = ResultOf<KeyOf, Any<K>, Extra...>;
    static_assert(Int<Key> && !std::is_signed_v<Key>,
        "cubex: the key of a sort must be an unsigned integer: see ordered_bits");

    static constexpr int widest = std::max({sizeof(K), sizeof(V)...});
    using R = Radix<matches, K, KeyOf, widest, sizeof...(V) != 0>;
    using Up = Upsweep<R, Extra...>;
    using Down = Downsweep<R, List<V...>, List<Extra...>>;
    // So many tiles each add up the counts of all, which saves a launch.
    static constexpr int few_tiles = 64;

    template <class U> using SpareValues = Let<"spare_values", U[]>;

    static constexpr auto is_dense(auto from, auto to) { return from.stride(0_c) == 1_c && to.stride(0_c) == 1_c; }

    static constexpr auto make() {
        return steps([](typename R::Keys keys, SortValues<V>... values, OutTensor<"sorted_keys", K, 1> sorted_keys,
                         SortedValues<V>... sorted_values, Extra... extra) {
            Let<"in_group", u32[]> in_group;
            Let<"groups", u32[]> groups;
            Let<"totals", u32[]> totals;
            Let<"spare_keys", K[]> spare_keys;
            Let<"low_bit", u32> low_bit;
            Let<"full", u32> full;
            Let<"each", u32> each;
            // The items of a unit, if each core is to have a tile.
            auto spread = max(div_ceil(keys.len(), lit<R::units> * device_cores), lit<R::least_items>);
            auto is_lone = keys.len() <= lit<R::units * R::short_items>;
            auto is_long = lit<matches> && !is_lone && spread > lit<std::max(R::least_items, 8)>;
            auto has_full = ((is_long && is_dense(keys, sorted_keys)) && ... && is_dense(values, sorted_values));
            auto items = select(is_lone, lit<R::short_items>, min(spread, lit<R::short_items>));
            auto tiles = R::tiles_of(keys, full, each);
            auto bits = R::group_bits(tiles);
            auto histograms = [=](auto is_needed, auto rows) {
                return scratch<u32>(select(is_needed, rows * lit<R::digits>, 0_c));
            };
            auto scatter = [=](auto shift, auto... tensors) {
                return launch(strided(Down::scatter()), tensors..., in_group, groups, totals, shift, full, each,
                    extra...);
            };
            auto pass = [=](auto shift, auto from, auto... rest) {
                return block(
                    launch(strided(Up::count()), from, in_group, groups, shift, full, each, extra...),
                    if_(totals.len() != 0_c, launch(scan_groups<R::digits, R::most_groups>(), groups, totals)),
                    scatter(shift, from, rest...));
            };
            auto in_tiles = block(
                spare_keys = scratch<K>(keys.len()),
                SpareValues<V>{} = scratch<V>(keys.len())...,
                // An even number of passes ends in the output. A key of one byte is sorted twice.
                for_(low_bit, range(0_c, lit<8 * sizeof(Key)>, 16_c),
                    if_(low_bit == 0_c,
                        pass(low_bit, keys, values..., spare_keys, SpareValues<V>{}...),
                        pass(low_bit, sorted_keys, sorted_values..., spare_keys, SpareValues<V>{}...)),
                    pass(low_bit + 8_c, spare_keys, SpareValues<V>{}..., sorted_keys, sorted_values...)));
            auto run = block(
                full = cast<u32>(select(has_full, keys.len() / lit<R::units * R::full_items>, 0_c)),
                // What full tiles leave is cut small, since the pass ends only when its slowest tile does.
                each = cast<u32>(select(full != 0_c, 4_c, items)),
                in_group = histograms(bits != 0_c, tiles),
                groups = histograms(!is_lone, div_ceil(tiles, 1_c << bits)),
                totals = histograms(tiles > lit<few_tiles> || full != 0_c, 1_c),
                if_(is_lone, scatter(0_c, keys, values..., sorted_keys, sorted_values...), in_tiles));
            return maps::same_lengths(run, keys, sorted_keys, values..., sorted_values...);
        });
    }
};

template <class K, class KeyOf, class Values, class... Extra> constexpr auto radix_sort() {
    using Quick = Sort<true, K, KeyOf, Values, List<Extra...>>;
    constexpr auto portable = strided(Sort<false, K, KeyOf, Values, List<Extra...>>::make());
    // The first fits every CUDA device, unless its elements are too large for shared memory.
    if constexpr (Quick::widest <= 8) {
        return variants(for_gpus(any_plane_size(Quick::make())), except_for<target::cuda>(portable));
    } else {
        return variants(for_gpus(any_plane_size(Quick::make())), portable);
    }
}

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A stable radix sort by `key_of(x, extra...)`, an unsigned integer, which is `ordered_bits` by default. Its launcher
/// takes `(keys, sorted_keys, extra...)`, of rank 1, and may work in place.
template <class K, class... Extra, class KeyOf = std::remove_const_t<decltype(ordered_bits)>>
constexpr auto sort(KeyOf = {}) {
    return detail::blocks::radix_sort<K, KeyOf, detail::blocks::List<>, Extra...>();
}

/// A stable key-value radix sort by `key_of(x, extra...)`, as in `sort`. Its launcher takes
/// `(keys, values, sorted_keys, sorted_values, extra...)`, of rank 1, and may work in place.
template <class K, class V, class... Extra, class KeyOf = std::remove_const_t<decltype(ordered_bits)>>
constexpr auto sort_pairs(KeyOf = {}) {
    return detail::blocks::radix_sort<K, KeyOf, detail::blocks::List<V>, Extra...>();
}

}  // namespace cubex::kernels
