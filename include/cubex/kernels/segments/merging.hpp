// A merge sort of one tile in shared memory, by merge paths (Odeh et al., 2012).
#pragma once
#include <cubex/kernels/segments/offsets.hpp>
#include <cubex/kernels/sort/search.hpp>

namespace cubex::detail::blocks::segments {

// The pairs that Batcher's odd-even merge sort compares, each as 16 times the lower index plus the higher.
template <int count, std::size_t room = 64> constexpr auto sorting_network() {
    std::array<u32, room> pairs{};
    std::size_t used = 0;
    for (int half = 1; half < count; half *= 2) {
        for (int gap = half; gap != 0; gap /= 2) {
            for (int low = gap % half; low + gap < count; ++low) {
                if ((low - gap % half) / gap % 2 == 0 && low / (2 * half) == (low + gap) / (2 * half))
                    pairs[used++] = static_cast<u32>(16 * low + low + gap);
            }
        }
    }
    return std::pair(pairs, used);
}

// What is sorted is a segment, a key and a place in the tile, in that order of weight. So no two are equal, and the
// sort is stable.
template <class Key> struct Merging {
    static constexpr bool is_packed = sizeof(Key) <= 4;
    static constexpr int items = is_packed ? 11 : 7;
    static constexpr int capacity = units * items;
    using Item = std::conditional_t<is_packed, u64, element_t<decltype(tuple(empty<u64>(), empty<u32>()))>>;

    // A wide key is cut in two, and its lowest bits go with the place.
    static constexpr auto item = fn<"item">([](auto segment, auto key, auto place) {
        if constexpr (is_packed) {
            return cast<u64>(segment) << 48_c | cast<u64>(key) << 16_c | cast<u64>(place);
        } else {
            return tuple(cast<u64>(segment) << 48_c | key >> 16_c, cast<u32>(key) << 16_c | place);
        }
    });
    static constexpr auto in_segment = fn<"in_segment">([](auto x, auto segment) {
        if constexpr (is_packed) {
            return x | cast<u64>(segment) << 48_c;
        } else {
            return tuple(x[0_c] | cast<u64>(segment) << 48_c, x[1_c]);
        }
    });
    static constexpr auto place_of = fn<"place_of">([](auto x) {
        if constexpr (is_packed) {
            return cast<u32>(x) & 0xFFFF_c;
        } else {
            return x[1_c] & 0xFFFF_c;
        }
    });
    static constexpr auto less = fn<"less">([](auto a, auto b) {
        if constexpr (is_packed) {
            return a < b;
        } else {
            return a[0_c] < b[0_c] || (a[0_c] == b[0_c] && a[1_c] < b[1_c]);
        }
    });
    static constexpr auto beyond() { return item(cast<u32>(0xFFFF_c), empty<Key>(), cast<u32>(0_c)); }

    static constexpr VarOf<"tile", shared<Item, capacity + 1>> tile{};
    static constexpr VarOf<"held", local<Item, items>> held{};
    static constexpr Let<"i", u32> i{};
    static constexpr auto first_own = unit * lit<items>;
    static constexpr auto striped = i * lit<units> + unit;
    static constexpr auto each_item(auto... statements) { return unroll(i, range(lit<items>), statements...); }
    static constexpr auto put_held() { return each_item(tile.unchecked(first_own + i) = held[i]); }

    static constexpr auto sort_held() {
        constexpr auto network = sorting_network<items>();
        Let<"a", Item> a;
        Let<"b", Item> b;
        auto pair = table<network.first>[i];
        return unroll(i, range(lit<static_cast<u32>(network.second)>),
            a = held[pair / 16_c],
            b = held[pair % 16_c],
            held[pair / 16_c] = select(less(b, a), b, a),
            held[pair % 16_c] = select(less(b, a), a, b));
    }

    // Takes the unit's items from the merge of the tile's runs from `begin` to `middle` and from there to `end`.
    static constexpr auto merge = fn<"merge">([](auto begin, auto middle, auto end) {
        Let<"takes_b", bool> takes_b;
        Let<"next", Item> next;
        Var<"from_a", u32> from_a;
        Var<"from_b", u32> from_b;
        Var<"a", Item> a;
        Var<"b", Item> b;
        auto least = max(first_own + middle, end + begin) - end;
        auto opposite = [=](auto place) { return middle + first_own - place; };
        auto is_earlier = fn([=](auto k) {
            return less(tile.unchecked(least + k), tile.unchecked(opposite(least + k) - 1_c));
        });
        auto head = [=](auto place, auto stop) { return if_(place < stop, tile.unchecked(place), beyond()); };
        return block(
            var(from_a = least + partition_point(min(first_own, middle) - least, is_earlier)),
            var(from_b = opposite(from_a)),
            var(a = head(from_a, middle), b = head(from_b, end)),
            each_item(
                takes_b = less(b, a),
                held[i] = select(takes_b, b, a),
                from_a += cast<u32>(!takes_b),
                from_b += cast<u32>(takes_b),
                next = if_(select(takes_b, from_b < end, from_a < middle),
                    tile.unchecked(select(takes_b, from_b, from_a)), beyond()),
                a = select(takes_b, a, next),
                b = select(takes_b, next, b)));
    });

    // Sorts the `count` items that the units hold, and leaves them in the tile. Once half a run is as long as the
    // `longest` segment, one more merge of the halves around each boundary ends the sort.
    static constexpr auto sort(auto count, auto longest) {
        Let<"turn", u32> turn;
        Let<"begin", u32> begin;
        Let<"middle", u32> middle;
        auto levels_for = [](auto length) { return 32_c - leading_zeros((max(length, 1_c) - 1_c) / lit<items>); };
        auto shifted = levels_for(longest) + 1_c;
        auto level = turn - cast<u32>(turn == shifted);
        auto shift = select(turn == shifted, 1_c << level, 0_c);
        auto run = lit<items> << level;
        // Only the segment that lies across the middle has anything to merge.
        auto stays = if_(first_own < middle,
            less(held[lit<items - 1>], tile.unchecked(middle)),
            less(tile.unchecked(middle - 1_c), held[0_c]));
        return block(
            if_(first_own < count, sort_held()),
            for_(turn, range(min(levels_for(count), shifted + 1_c)),
                put_held(),
                sync_cube,  // a unit merges what others held
                begin = (((unit - shift) >> (level + 1_c) << (level + 1_c)) + shift) * lit<items>,
                middle = begin + run,
                if_(unit >= shift && first_own < count && middle < count && !std::move(stays),
                    merge(begin, middle, min(middle + run, count))),
                sync_cube),  // and all have done so before the tile is overwritten
            put_held(),
            sync_cube);
    }
};

}  // namespace cubex::detail::blocks::segments
