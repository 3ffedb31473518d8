// Five matmuls of f16, each a step quicker than the last. All take square matrices whose side is a multiple of 256.
#include <cubex/generate.hpp>
#include <cubex/kernels/ring.hpp>

using namespace cubex::kernels;

using A = InTensor<"a", f16, 2>;
using B = InTensor<"b", f16, 2>;
using C = OutTensor<"c", f16, 2>;
using LinesOfA = InTensor<"a", Line<f16, 8>, 2>;
using LinesOfB = InTensor<"b", Line<f16, 8>, 2>;
using PairsOfC = OutTensor<"c", Line<f16, 2>, 2>;

// Runs `body(row, column)` in a cube for the corner of each tile of c.
template <int rows, int columns> constexpr auto over_tiles(auto c, auto body) {
    return over_cubes(c.shape(0_c) / lit<rows>, c.shape(1_c) / lit<columns>, [=](auto i, auto j) {
        return body(i * lit<rows>, j * lit<columns>);
    });
}

// 1. A unit for each result, which reads its row and its column from memory.
constexpr auto naive = kernel([](A a, B b, C c) {
    return over(c.shape(1_c), c.shape(0_c), [=](auto j, auto i) {
        return let(var<f32>(0_c), [=](auto sum) {
            return block(
                for_(range(a.shape(1_c)), [=](auto k) { return sum += cast<f32>(a(i, k)) * cast<f32>(b(k, j)); }),
                c(i, j) = cast<f16>(sum));
        });
    });
});

// 2. A cube reads each tile once, into shared memory.
constexpr auto tiled = kernel(cube<32, 32>, [](A a, B b, C c) {
    return over_tiles<32, 32>(c, [=](auto top, auto left) {
        return let(shared<f32, 32, 32>, shared<f32, 32, 32>, var<f32>(0_c), [=](auto rows, auto columns, auto sum) {
            auto step = [=](auto k) {
                return block(
                    rows(unit_pos_y, unit_pos_x) = cast<f32>(a(top + unit_pos_y, k + unit_pos_x)),
                    columns(unit_pos_y, unit_pos_x) = cast<f32>(b(k + unit_pos_y, left + unit_pos_x)),
                    sync_cube,
                    unroll(range(32_c), [=](auto i) { return sum += rows(unit_pos_y, i) * columns(i, unit_pos_x); }),
                    sync_cube);
            };
            return block(for_(range(0_c, a.shape(1_c), 32_c), step),
                c(top + unit_pos_y, left + unit_pos_x) = cast<f16>(sum));
        });
    });
});

// Starts to copy a tile of x from that corner, 16 bytes at a time, with 256 units.
constexpr auto copy_tile(auto tile, auto x, auto top, auto left) {
    auto lines = as_lines<8>(tile);
    return unroll(range(lines.len() / 256_c), [=](auto turn) {
        auto row = (turn * 256_c + unit_pos) / lines.shape(1_c);
        auto column = unit_pos % lines.shape(1_c);
        return copy_async(lines(row, column), x(top + row, left / 8_c + column));
    });
}

// 3. Eight planes multiply fragments on the matrix units. With 4, two stages: the next is copied meanwhile.
template <int stages>
constexpr auto with_fragments = kernel(cube<256>, plane<32>, [](LinesOfA a, LinesOfB b, PairsOfC c) {
    return over_tiles<128, 128>(c, [=](auto top, auto left) {
        auto down = plane_pos / 2_c;
        auto across = plane_pos % 2_c;
        auto accumulate = [=](auto sums) {
            return let(shared<f16, stages, 128, 40>, shared<f16, stages, 32, 136>, [=](auto rows, auto columns) {
                auto fetch = [=](auto step) {
                    return block(
                        copy_tile(tile_of<128, 32>(rows, step % lit<stages>, 0_c, 0_c), a, top, 32_c * step),
                        copy_tile(tile_of<32, 128>(columns, step % lit<stages>, 0_c, 0_c), b, 32_c * step, left),
                        commit_copies);
                };
                auto multiply = [=](auto step) {
                    return let(fragment_a<f16, 32, 32>, fragment_b<f16, 32, 64>, [=](auto x, auto y) {
                        return block(load_fragment(x, tile_of<32, 32>(rows, step % lit<stages>, down, 0_c)),
                            load_fragment(y, tile_of<32, 64>(columns, step % lit<stages>, 0_c, across)),
                            multiply_add(sums, x, y));
                    });
                };
                auto steps = range(a.shape(1_c) / 32_c);
                if constexpr (stages == 1) {
                    return for_(steps, [=](auto i) {
                        return block(fetch(i), wait_copies<0>, sync_cube, multiply(i), sync_cube);
                    });
                } else {
                    return block(
                        fetch(cast<usize>(0_c)),
                        for_(steps,
                            [=](auto i) { return block(wait_copies<0>, sync_cube, fetch(i + 1_c), multiply(i)); }),
                        wait_copies<0>,
                        sync_cube);
                }
            });
        };
        auto store = [=](auto sums) {
            return let(shared<f32, 8, 16, 68>, [=](auto staging) {
                auto own = tile_of<16, 64>(staging, plane_pos, 0_c, 0_c);
                return unroll(range(2_c), [=](auto half) {
                    auto store_row = [=](auto row) {
                        return c(top + 32_c * down + 16_c * half + row, left / 2_c + 32_c * across + unit_pos_plane) =
                                   cast<f16>(as_lines<2>(own)(row, unit_pos_plane));
                    };
                    return block(store_fragment(own, sums, half, 0_c),
                        sync_plane,
                        for_(range(16_c), store_row),
                        sync_plane);
                });
            });
        };
        return let(accumulator<f32, 32, 64>,
            [=](auto sums) { return block(fill_fragment(sums, 0_c), accumulate(sums), store(sums)); });
    });
});

// 5. On Hopper one unit loads whole tiles into a ring, and two groups of planes multiply them where they lie.
constexpr auto pipelined = kernel(cube<384>, plane<32>, [](A a, B b, PairsOfC c) {
    return over_tiles<128, 256>(c, [=](auto top, auto left) {
        return let(swizzled<f16, 4, 128, 64>, swizzled<f16, 4, 64, 256>, [=](auto rows, auto columns) {
            auto depths = range(0_c, a.shape(1_c), 64_c);
            auto produce = [=](auto ring, auto k) {
                return ring.fill([=](auto stage, auto full) {
                    return block(arrive_expecting(full[stage], lit<(128 + 256) * 64 * 2>),
                        load_tile_async(tile_of<128, 64>(rows, stage, 0_c, 0_c), full[stage], a, top, k),
                        load_tile_async(tile_of<64, 256>(columns, stage, 0_c, 0_c), full[stage], b, k, left));
                });
            };
            auto consume = [=](auto ring, auto group) {
                return let(accumulator<f32, 16, 256>, [=](auto sums) {
                    auto multiply = [=](auto stage) {
                        return multiply_add_async(sums,
                            tile_of<64, 64>(rows, stage, group, 0_c),
                            tile_of<64, 256>(columns, stage, 0_c, 0_c));
                    };
                    auto store = [=](auto i) {
                        auto row = top + 64_c * group + 16_c * (plane_pos % 4_c) + fragment_row(sums, i);
                        return c(row, (left + fragment_column(sums, i)) / 2_c) =
                                   cast<f16>(line(sums[i], sums[i + 1_c]));
                    };
                    return block(
                        fill_fragment(sums, 0_c),
                        for_(depths,
                            [=](auto) { return block(ring.take(multiply), wait_products<0>, ring.release(1_c)); }),
                        unroll(range(0_c, sums.len(), 2_c), store));
                });
            };
            return with_ring<RingShape{.stages = 4, .consumers = 2}>([=](auto ring) {
                return with_roles<2, 40>(
                    [=] { return if_(unit_pos == 0_c, for_(depths, [=](auto k) { return produce(ring, k); })); },
                    [=](auto group) { return consume(ring, group); });
            });
        });
    });
});

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("naive", naive),
        launcher("tiled", tiled),
        launcher("with_fragments", only_for<target::cuda, target::vulkan>(strided(with_fragments<1>))),
        launcher("with_two_stages", only_for<target::cuda, target::vulkan>(strided(with_fragments<2>))),
        launcher("pipelined", only_for<target::hopper>(strided(pipelined))));
}
