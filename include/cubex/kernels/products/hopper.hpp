// A matrix product on Hopper. Cubes stay, and take one tile after another. A group of planes loads a ring of stages,
// while each of the others multiplies 64 rows. The cubes of a cluster lie one under another, and share their tiles of
// b.
#pragma once
#include <cubex/kernels/products/operand_tiles.hpp>
#include <cubex/kernels/register_tiles.hpp>
#include <cubex/kernels/ring.hpp>

namespace cubex::detail::blocks {

// How a plane's 16 rows of results leave: through shared memory, 128 bytes of each at a time.
template <class Result, int groups, int columns> struct Outlet {
    static constexpr int width = std::min<int>(columns, 128 / sizeof(Result));
    static constexpr int buffers = columns == width ? 1 : 2;
    static constexpr auto staging = swizzled<Result, std::size_t{4} * groups, buffers, 16, width>;

    // This plane among the consumers'.
    static constexpr auto plane(auto group) { return 4_c * group + plane_pos % 4_c; }

    // `finish(element)` gives a result, and `send(tile, column)` has the plane pass some on.
    static constexpr auto drain(auto array, auto group, auto sums, auto finish, auto send) {
        return unroll(range(lit<columns / width>), [=](auto part) {
            return let(tile_of<16, width>(array, plane(group), part % lit<buffers>, 0_c, 0_c), [=](auto tile) {
                auto store_pair = [=](auto i) {
                    return as_lines<2>(tile).unchecked(fragment_row(sums, i), fragment_column(sums, i) / 2_c) =
                               make_line<2>([=](auto lane) { return finish(part * lit<width / 2> + i + lane); });
                };
                return block(wait_stores<buffers - 1>,
                    sync_plane,
                    unroll(range(0_c, lit<width / 2>, 2_c), store_pair),
                    sync_plane,
                    send(tile, part * lit<width>));
            });
        });
    }
};

struct HopperTiling {
    int groups;
    int columns;
    int stages;
    int cubes = 1;
    int loaded_rows = 64 * groups;  // a tensor map is slow to give zeros for the others
};

template <class T, class Result, HopperTiling tiling, Layouts layouts> struct HopperProduct {
    static constexpr int rows = 64 * tiling.groups;
    static constexpr int columns = tiling.columns;
    static constexpr int depth = 128 / sizeof(T);
    static constexpr int units = group_units * (1 + tiling.groups);
    static constexpr int a_bytes = 128 * tiling.loaded_rows;
    static constexpr int b_bytes = 128 * columns;
    using Out = Outlet<Result, tiling.groups, columns>;

    // Loads this cube's share of a stage of b, with `load(transfer, tile, column)`.
    static constexpr auto load_b(auto b, auto stage, auto load) {
        constexpr int share = columns / tiling.cubes;
        return load([](auto... all) { return multicast_tile_async(std::move(all)...); },
            part_of<depth, share, layouts.b_by_columns>(b, stage, 0_c, cube_pos_cluster),
            cube_pos_cluster * lit<share>);
    }

    // Zeroes the rows of a that are never loaded.
    static constexpr auto clear(auto a) {
        if constexpr (tiling.loaded_rows == rows) {
            return block();
        } else {
            constexpr int lines = 8 * (rows - tiling.loaded_rows);
            return for_(range(unit_pos, lit<tiling.stages * lines>, lit<units>), [=](auto i) {
                auto stage = as_lines<line_of<T>>(tile_of<rows, depth>(a, i / lit<lines>, 0_c, 0_c));
                return stage(lit<tiling.loaded_rows> + i % lit<lines> / 8_c, i % 8_c) = empty<Line<T, line_of<T>>>();
            });
        }
    }

    // A stage is released once the next is under way.
    static constexpr auto multiply(auto ring, auto a, auto b, auto group, auto steps, auto sums) {
        auto start = [=](auto into, auto product) {
            return ring.take([=](auto stage) {
                return product(into,
                    part_of<64, depth, layouts.a_by_columns>(a, stage, group, 0_c),
                    part_of<depth, columns, layouts.b_by_columns>(b, stage, 0_c, 0_c));
            });
        };
        auto first = [](auto... all) { return multiply_async(all...); };
        auto next = [](auto... all) { return multiply_add_async(all...); };
        if constexpr (is_fp8_type<T>) {
            // The matrix unit keeps only about 14 bits of a sum of these.
            return let(accumulator<f32, 16, columns>, [=](auto part) {
                return block(fill_fragment(sums, 0_c), for_(range(steps), [=](auto) {
                    return block(start(part, first),
                        wait_products<0>,
                        ring.release(1_c),
                        unroll(range(sums.len()), [=](auto i) { return sums[i] += part[i]; }));
                }));
            });
        } else {
            return block(start(sums, first),
                for_(range(1_c, steps),
                    [=](auto) { return block(start(sums, next), wait_products<1>, ring.release(2_c)); }),
                wait_products<0>,
                ring.release(1_c));
        }
    }

    // `produce(ring, a, b, each_tile)` fills `steps` stages for each tile. `finish(sum, batch, row, column)` gives a
    // result, and `send(tile, batch, row, column)` has a plane store some.
    template <int arrivals, int registers>
    static constexpr auto run(auto batches, auto all_rows, auto all_columns, auto steps, auto produce, auto finish,
        auto send) {
        constexpr RingShape shape{tiling.stages, tiling.groups, tiling.cubes, arrivals};
        auto down = div_ceil(all_rows, lit<rows * tiling.cubes>);
        auto across = div_ceil(all_columns, lit<columns>);
        auto tiles = batches * down * across;

        auto each_tile = [=](auto visit) {
            return for_(range(cube_pos_x / cluster_dim, tiles, cube_count_x / cluster_dim), [=](auto index) {
                return let(in_bands<2048 / (rows * tiling.cubes)>(index % (down * across), down, across),
                    [=](auto i, auto j) {
                        return let(index / (down * across),
                            (i * cluster_dim + cube_pos_cluster) * lit<rows>,
                            j * lit<columns>,
                            visit);
                    });
            });
        };
        auto consume = [=](auto ring, auto a, auto b, auto staging, auto group) {
            return each_tile([=](auto batch, auto top, auto left) {
                return let(
                    accumulator<SumOf<T>, 16, columns>,
                    top + 16_c * Out::plane(group),
                    [=](auto sums, auto row) {
                        auto result = [=](auto i) {
                            return finish(sums[i], batch, row + fragment_row(sums, i), left + fragment_column(sums, i));
                        };
                        return block(multiply(ring, a, b, group, steps, sums),
                            Out::drain(staging, group, sums, result, [=](auto tile, auto column) {
                                return send(tile, batch, row, left + column);
                            }));
                    });
            });
        };
        auto body =
            let(Stages<T, tiling.stages, rows, depth, layouts.a_by_columns>::swizzled(),
                Stages<T, tiling.stages, depth, columns, layouts.b_by_columns>::swizzled(),
                Out::staging,
                [=](auto a, auto b, auto staging) {
                    auto work = [=](auto ring) {
                        return with_roles<tiling.groups, registers>(
                            [=] { return produce(ring, a, b, each_tile); },
                            [=](auto group) { return block(consume(ring, a, b, staging, group), wait_stores<0>); });
                    };
                    return block(clear(a), with_ring<shape>(work));
                });
        auto cubes = min(tiles, max(device_cores / lit<tiling.cubes>, 1_c)) * lit<tiling.cubes>;
        return when(tiles < 0x4000'0000_c, over_cubes(cubes, [=](auto) { return body; }));
    }
};

}  // namespace cubex::detail::blocks
