// A scan in one pass. Each tile posts its total, and the last of every 256 also the total of its row so far. A tile
// joins the posts since the last of those, so the order of the sums is the same on every run.
//
// On CUDA a running cube makes progress, so tiles are taken by ticket and wait patiently. Vulkan promises no such
// thing. There a tile gives up after a while, and two more launches, which otherwise do nothing, finish its work.
#pragma once
#include <cubex/kernels/scan/tiles.hpp>

namespace cubex::detail::blocks {

template <class Base, int rank, class IsExclusive, class... Extra> struct LookBack {
    using A = typename Base::A;
    template <Tier tier> using Input = InTensor<"input", Line<typename Base::Element, tier.lanes>, rank, in_place>;
    template <Tier tier> using Output = OutTensor<"output", Line<typename Base::Result, tier.lanes>, rank>;
    // The first is the next ticket, or says that some tile gave up. Then come those of the tiles, and of the groups.
    using Posts = Out<"posts", u64>;
    using Tiles = Scalar<"tiles", u32>;  // in a row

    static constexpr int units = Base::units;
    static constexpr int items = Base::most_items;
    static constexpr int length = units * items;
    static constexpr int most_polls = 2000;
    static constexpr auto join = Base::join;
    static constexpr auto posted = 0x1'0000'0000_c;
    static constexpr auto given_up = 0x2'0000'0000_c;

    static constexpr auto post_of(auto value) { return cast<u64>(bit_cast<Bits<A>>(std::move(value))) | posted; }
    static constexpr auto value_of(auto post) { return bit_cast<A>(cast<Bits<A>>(std::move(post))); }
    static constexpr auto own_post(auto posts, auto number) { return posts[number + 1_c]; }
    static constexpr auto group_post(auto posts, auto number) { return posts[posts.len() - 1_c - number / lit<units>]; }

    // The join of all the tiles before this one in its row, and whether a post was missing.
    template <bool patient>
    static constexpr auto look_back = fn([](auto posts, auto number, auto index) {
        auto unit = cast<u32>(unit_pos);
        auto other = number - index % lit<units> + unit - 1_c;
        auto place = select(unit == 0_c, posts.len() - 1_c - other / lit<units>, other + 1_c);
        auto awaited = unit <= index % lit<units> && (unit > 0_c || index >= lit<units>);
        return let(var(post_of(Base::neutral())), var(0_c), [=](auto post, auto polls) {
            auto poll = block(post = atomic_load(posts[place]), polls += 1_c);
            return block(
                if_(awaited, block(poll, while_(post == 0_c && (lit<patient> || polls < lit<most_polls>), poll))),
                cube_reduce(tuple(value_of(post), lit<!patient> && (post & posted) == 0_c), fn([](auto a, auto b) {
                    return tuple(join(a[0_c], b[0_c]), lit<!patient> && (a[1_c] | b[1_c]));
                })));
        });
    });

    template <Tier tier, bool patient>
    static constexpr auto scan_tile = fn([](auto number, auto input, auto output, auto posts, auto tiles,
                                             auto... extra) {
        using Tile = typename Base::template Tile<tier.lanes, items>;
        auto unit = cast<u32>(unit_pos);
        auto bits = cast<u32>(lit<log2_of<units>>);
        auto own = unit * lit<items + 1>;
        auto is_last = unit == lit<units - 1>;
        return let(
            Tile::declared,
            number % tiles,
            coordinates<rank - 1>(number / tiles, shape_of(input)),
            [=](auto tile, auto index, auto at) {
                auto begin = cast<usize>(index) * lit<length>;
                auto count = cast<u32>(min(input.shape(lit<rank - 1>) - begin, lit<length>));
                auto start = [=](auto x) { return row_start(x, at) + begin / lit<tier.lanes> * step_of(x); };
                return let(
                    Tile::load(tile, 0_c, input, start(input), count, unit, bits, extra...),
                    sync_cube,
                    Tile::total(tile, own),
                    [=](auto sum) { return cube_exclusive_scan(sum, Base::neutral(), join); },
                    [=](auto sum, auto before) {
                        return if_(is_last, atomic_store(own_post(posts, number), post_of(join(before, sum))));
                    },
                    look_back<patient>(posts, number, index),
                    [=](auto sum, auto before, auto carry, auto missed) {
                        auto close_group =
                            atomic_store(group_post(posts, number),
                                select(missed, given_up, post_of(join(carry, join(before, sum)))));
                        return block(
                            if_(is_last && index % lit<units> == lit<units - 1>, close_group),
                            if_(missed,
                                if_(is_last,
                                    block(atomic_or(own_post(posts, number), given_up), atomic_store(posts[0_c], 1_c))),
                                block(Tile::scan(tile, own, join(carry, before), IsExclusive{}(extra...)),
                                    sync_cube,
                                    Tile::store(tile, 0_c, output, start(output), count, unit, bits, extra...))));
                    });
            });
    });

    template <Tier tier, bool patient> static constexpr auto every_tile() {
        return kernel(cube<units>,
            [](Input<tier> input, Output<tier> output, Posts posts, Tiles tiles, Extra... extra) {
                auto body = over_cubes(rows_of(input) * tiles, [=](auto cube) {
                    auto ticket = let(shared<u32, 1>, [=](auto given) {
                        return block(
                            if_(unit_pos == 0_c, given[0_c] = cast<u32>(atomic_add(posts[0_c], 1_c))),
                            sync_cube,
                            given[0_c]);
                    });
                    return scan_tile<tier, patient>(if_(lit<patient>, std::move(ticket), cast<u32>(cube)),
                        input,
                        output,
                        posts,
                        tiles,
                        extra...);
                });
                return when_in<tier>(lit<length>, body, input, output);
            });
    }

    // A cube for each row makes the posts of its groups, one after another.
    static constexpr auto mend_groups() {
        return kernel(cube<units>, [](Posts posts, Tiles tiles, Scalar<"rows", usize> rows) {
            return over_cubes(rows, [=](auto row) {
                return if_(posts[0_c] != 0_c, for_(range(lit<units - 1>, tiles, lit<units>), [=](auto index) {
                    auto number = cast<u32>(row) * tiles + index;
                    return let(look_back<true>(posts, number, index), [=](auto carry, auto) {
                        return block(
                            if_(unit_pos == 0_c,
                                atomic_store(group_post(posts, number),
                                    post_of(join(carry, value_of(own_post(posts, number)))))),
                            sync_cube);
                    });
                }));
            });
        });
    }

    static constexpr auto mend_tiles() {
        return kernel(cube<units>,
            [](Input<in_general> input, Output<in_general> output, Posts posts, Tiles tiles, Extra... extra) {
                auto all = cast<u32>(rows_of(input) * tiles);
                return over_cubes(min(all, 4_c * device_cores), [=](auto cube) {
                    return if_(
                        posts[0_c] != 0_c,
                        for_(range(cast<u32>(cube), all, cast<u32>(cube_count)), [=](auto number) {
                            return if_(
                                assume_uniform((atomic_load(own_post(posts, number)) & given_up) != 0_c),
                                scan_tile<in_general, true>(number, input, output, posts, tiles, extra...));
                        }));
                });
            });
    }

    template <bool patient> static constexpr auto run(auto input, auto output, Extra... extra) {
        constexpr auto first =
            by_tier<Base::lines, in_scalars, in_general>([]<Tier tier> { return every_tile<tier, patient>(); });
        auto tiles = cast<u32>(div_ceil(input.shape(lit<rank - 1>), lit<length>));
        auto all = rows_of(input) * tiles;
        return let(scratch<u64>(all + all / lit<units> + 2_c), [=](auto posts) {
            auto pass = block(launch(clear<u64>, posts), launch(first, input, output, posts, tiles, extra...));
            if constexpr (patient) {
                return pass;
            } else {
                return block(pass,
                    launch(wide_indices(mend_groups()), posts, tiles, rows_of(input)),
                    launch(general(mend_tiles()), input, output, posts, tiles, extra...));
            }
        });
    }
};

}  // namespace cubex::detail::blocks
