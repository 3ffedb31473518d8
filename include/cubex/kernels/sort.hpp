// A stable radix sort, a byte at a time. Each pass counts the digits of every tile, scans the counts, and moves the
// tiles. No cube waits for another, so it runs on any device.
#pragma once
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::detail::blocks {

template <bool votes, class K, class KeyOf, class Values, class Parameters> struct Sort;

// `V` is the type of the values, if there are any. A crew is 32 units, which rank their keys together. With `votes` it
// is a plane, and otherwise its units find their equals by setting bits in shared memory.
template <bool votes, class K, class KeyOf, class... V, class... Extra>
struct Sort<votes, K, KeyOf, List<V...>, List<Extra...>> {
    using Key = ResultOf<KeyOf, Any<K>, Extra...>;
    static_assert(Int<Key> && !std::is_signed_v<Key>,
        "cubex: the key of a sort must be an unsigned integer: see ordered_bits");

    static constexpr int digits = 256;
    static constexpr int units = votes ? 384 : 256;
    static constexpr int widest = std::max({sizeof(K), sizeof(V)...});
    // Each tile has its counts in scratch memory, so one of narrow keys must not be small.
    static constexpr int items = (votes ? 20 : widest <= 2 ? 32
                                                           : 16) /
                                 (widest <= 4 ? 1 : 2);
    static constexpr int tile_length = units * items;
    static constexpr int crews = units / 32;

    // CUDA would put off the loads of what cannot change until each is needed, and wait for them one by one.
    using Keys = InTensor<"keys", K, 1, in_place>;
    using Shift = Scalar<"shift", u32>;
    using Group = Scalar<"group", u32>;  // 2^group tiles are counted by one cube

    static constexpr auto tiles_of(auto keys) { return div_ceil(keys.len(), lit<tile_length>); }
    static constexpr auto digit_of = fn([](auto x, auto shift, auto... extra) {
        return cast<u32>(call_leading(KeyOf{}, x, extra...) >> shift) & lit<digits - 1>;
    });

    // For speed, a whole tile gets code of its own, with no checks.
    static constexpr auto by_length(Keys keys, auto tile, auto visit) {
        auto length = cast<u32>(min(keys.len() - tile * lit<tile_length>, lit<tile_length>));
        if constexpr (votes) {
            return if_(length == lit<tile_length>, visit(tile, cast<u32>(lit<tile_length>)), visit(tile, length));
        } else {
            return visit(tile, length);
        }
    }

    // For each tile, the counts of the tiles before it in its group. For each group, its own.
    static constexpr auto count() {
        return kernel(
            cube<digits>,
            [](Keys keys,
                Out<"in_group", u32>
                    in_group,
                Out<"groups", u32>
                    groups,
                Shift shift,
                Group bits,
                Extra... extra) {
                constexpr int each = tile_length / digits;
                return over_cubes(groups.len() / lit<digits>, [=](auto group) {
                    return let(shared<u32, digits>, local<K, each>, [=](auto counts, auto held) {
                        auto count_tile = fn([=](auto tile, auto left) {
                            auto index = [=](auto i) { return i * lit<digits> + unit_pos; };
                            auto key = [=](auto i) {
                                return keys.unchecked(tile * lit<tile_length> + min(index(i), left - 1_c));
                            };
                            return block(unroll(range(lit<each>), [=](auto i) { return held[i] = key(i); }),
                                in_group[tile * lit<digits> + unit_pos] = counts[unit_pos],
                                sync_cube,
                                unroll(range(lit<each>),
                                    [=](auto i) {
                                        return if_(
                                            index(i) < left,
                                            atomic_add(counts[digit_of(held[i], shift, extra...)], 1_c));
                                    }),
                                sync_cube);
                        });
                        auto each_tile = for_(range(group << bits, min((group + 1_c) << bits, tiles_of(keys))),
                            [=](auto tile) { return by_length(keys, tile, count_tile); });
                        return block(counts[unit_pos] = 0_c,
                            each_tile,
                            groups[group * lit<digits> + unit_pos] = counts[unit_pos]);
                    });
                });
            });
    }

    // A cube for each digit turns its counts into those of the groups before.
    static constexpr auto scan() {
        return kernel(cube<256>, [](Out<"groups", u32> groups, Out<"totals", u32> totals) {
            return over_cubes(lit<digits>, [=](auto digit) {
                constexpr int each = 8;
                auto place = [=](auto i) { return (unit_pos * lit<each> + i) * lit<digits> + digit; };
                return let(
                    make_line<each>([=](auto i) { return groups[place(i)]; }),
                    [=](auto counts) { return var(cube_exclusive_sum(lane_sum(counts))); },
                    [=](auto counts, auto sum) {
                        return block(unroll(range(lit<each>),
                                         [=](auto i) { return block(groups[place(i)] = sum, sum += counts[i]); }),
                            if_(unit_pos == 255_c, totals[digit] = sum));
                    });
            });
        });
    }
    static constexpr int most_groups = 2048;

    static constexpr auto move_body() {
        return [](Keys keys,
                   InTensor<"values", V, 1, in_place>... values,
                   OutTensor<"sorted_keys", K, 1>
                       sorted_keys,
                   OutTensor<"sorted_values", V, 1>... sorted_values,
                   In<"in_group", u32>
                       in_group,
                   In<"groups", u32>
                       groups,
                   In<"totals", u32>
                       totals,
                   Shift shift,
                   Group bits,
                   Extra... extra) {
            auto unit = cast<u32>(unit_pos);
            auto crew = unit / 32_c;
            auto lane = unit % 32_c;
            auto each = [](auto lambda) {
                if constexpr (votes) {
                    return unroll(range(lit<items>), lambda);
                } else {
                    return for_(range(lit<items>), lambda);
                }
            };
            auto meet = [] {
                if constexpr (votes) {
                    return sync_plane();
                } else {
                    return sync_cube();
                }
            };
            auto peers_of = fn([=](auto digit) {
                if constexpr (votes) {
                    return plane_match(cast<u8>(digit))[0_c];
                } else {
                    return let(shared<u32, crews, digits>, [=](auto masks) {
                        return block(atomic_store(masks(crew, digit), 0_c),
                            sync_cube,
                            atomic_or(masks(crew, digit), 1_c << lane),
                            sync_cube,
                            masks(crew, digit));
                    });
                }
            });
            auto move_tile = fn([=](auto tile, auto length) {
                return let(
                    shared<u32, crews, digits>,
                    shared<u32, digits>,
                    local<K, items>,
                    local<u32, items>,
                    local<u32, items>,
                    [=](auto counts, auto targets, auto held, auto places, auto destinations) {
                        auto index = [=](auto i) { return crew * lit<32 * items> + i * 32_c + lane; };
                        auto read = [=](auto from, auto i) {
                            return from.unchecked(tile * lit<tile_length> + min(index(i), length - 1_c));
                        };
                        // What lies past the end has the last digit, and so stays at the end.
                        auto digit = [=](auto i) {
                            return select(index(i) < length,
                                digit_of(held.unchecked(i), shift, extra...),
                                lit<digits - 1>);
                        };

                        auto rank_keys = each([=](auto i) {
                            return let(
                                digit(i),
                                [=](auto own) { return peers_of(own); },
                                [=](auto own, auto) { return counts.unchecked(crew, own); },
                                [=](auto own, auto peers, auto earlier) {
                                    // It counts this key too.
                                    return block(
                                        places.unchecked(i) = earlier + count_ones(peers << (31_c - lane)),
                                        meet(),
                                        if_(peers >> lane == 1_c, counts.unchecked(crew, own) = places.unchecked(i)),
                                        meet());
                                });
                        });
                        // A unit for each digit finds where each crew's keys go in the tile, and where the tile's go in
                        // the output.
                        auto place_digits = let(
                            make_line<std::bit_ceil(unsigned{crews})>([=](auto other) { return counts(other, unit); }),
                            in_group[tile * lit<digits> + unit] + groups[(tile >> bits) * lit<digits> + unit],
                            [=](auto own, auto) {
                                return cube_exclusive_sum(
                                    line(lane_sum(own), select(totals.len() == 0_c, lane_sum(own), totals[unit])));
                            },
                            [=](auto, auto, auto starts) { return var(starts[0_c] - 1_c); },
                            [=](auto own, auto earlier, auto starts, auto next) {
                                return block(targets[unit] = starts[1_c] + earlier - starts[0_c],
                                    unroll(range(lit<crews>), [=](auto other) {
                                        return block(counts(other, unit) = next, next += own[other]);
                                    }));
                            });
                        auto move_keys = let(shared<K, tile_length>, [=](auto staged) {
                            return block(
                                each([=](auto i) {
                                    return block(places.unchecked(i) += counts.unchecked(crew, digit(i)),
                                        staged.unchecked(places.unchecked(i)) = held.unchecked(i));
                                }),
                                sync_cube,
                                each([=](auto i) {
                                    auto place = i * lit<units> + unit;
                                    return let(staged.unchecked(place), [=](auto x) {
                                        return block(
                                            destinations.unchecked(i) =
                                                targets.unchecked(digit_of(x, shift, extra...)) + place,
                                            if_(place < length, sorted_keys.unchecked(destinations.unchecked(i)) = x));
                                    });
                                }));
                        });
                        [[maybe_unused]] auto move_values = fn([=](auto from, auto to) {
                            return let(shared<element_t<decltype(from)>, tile_length>, [=](auto staged) {
                                return block(
                                    each([=](auto i) { return staged.unchecked(places.unchecked(i)) = read(from, i); }),
                                    sync_cube,
                                    each([=](auto i) {
                                        auto place = i * lit<units> + unit;
                                        return if_(place < length,
                                            to.unchecked(destinations.unchecked(i)) = staged.unchecked(place));
                                    }));
                            });
                        });
                        return block(each([=](auto i) { return held.unchecked(i) = read(keys, i); }),
                            unroll(range(lit<digits / 32>),
                                [=](auto i) { return counts.unchecked(crew, i * 32_c + lane) = 0_c; }),
                            meet(),
                            rank_keys,
                            sync_cube,
                            std::move(place_digits),
                            sync_cube,
                            std::move(move_keys),
                            move_values(values, sorted_values)...);
                    });
            });
            return over_cubes(tiles_of(keys), [=](auto tile) { return by_length(keys, tile, move_tile); });
        };
    }

    static constexpr auto move() {
        if constexpr (votes) {
            return kernel(cube<units>, plane<32>, resident<2>, move_body());
        } else {
            return kernel(cube<units>, move_body());
        }
    }

    static constexpr auto make() {
        return steps([](InTensor<"keys", K, 1, in_place> keys,
                         InTensor<"values", V, 1, in_place>... values,
                         OutTensor<"sorted_keys", K, 1>
                             sorted_keys,
                         OutTensor<"sorted_values", V, 1>... sorted_values,
                         Extra... extra) {
            auto tiles = tiles_of(keys);
            auto bits = 32_c - leading_zeros(cast<u32>(max(div_ceil(tiles, lit<most_groups>), 1_c)) - 1_c);
            auto counts = [=](auto rows) { return scratch<u32>(select(tiles > 1_c, rows * lit<digits>, 0_c)); };
            auto run = let(
                counts(tiles),
                counts(div_ceil(tiles, 1_c << bits)),
                counts(1_c),
                scratch<K>(keys.len()),
                scratch<V>(keys.len())...,
                [=](auto in_group, auto groups, auto totals, auto spare_keys, auto... spare_values) {
                    auto pass = [=](auto shift, auto from, auto... rest) {
                        return block(if_(tiles > 1_c,
                                         block(launch(count(), from, in_group, groups, shift, bits, extra...),
                                             launch(scan(), groups, totals))),
                            launch(move(), from, rest..., in_group, groups, totals, shift, bits, extra...));
                    };
                    // An even number of passes ends in the output. A key of one byte is sorted twice.
                    return for_(range(0_c, lit<8 * sizeof(Key)>, 16_c), [=](auto shift) {
                        return block(if_(shift == 0_c,
                                         pass(shift, keys, values..., spare_keys, spare_values...),
                                         pass(shift, sorted_keys, sorted_values..., spare_keys, spare_values...)),
                            pass(shift + 8_c, spare_keys, spare_values..., sorted_keys, sorted_values...));
                    });
                });
            return maps::same_lengths(std::move(run), keys, sorted_keys, values..., sorted_values...);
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
