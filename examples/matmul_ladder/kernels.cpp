// Five matmuls of f16, each a step quicker than the last. All take square matrices whose side is a multiple of 256.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

using A = InTensor<"a", f16, 2>;
using B = InTensor<"b", f16, 2>;
using C = OutTensor<"c", f16, 2>;
using LinesOfA = InTensor<"a", Line<f16, 8>, 2>;
using LinesOfB = InTensor<"b", Line<f16, 8>, 2>;
using PairsOfC = OutTensor<"c", Line<f16, 2>, 2>;

// 1. A unit for each result, which reads its row and its column from global memory.
constexpr auto naive = kernel([](A a, B b, C c) {
    Let<"i", usize> i;
    Let<"j", usize> j;
    Let<"k", usize> k;
    Var<"sum", f32> sum;
    return over(j, c.shape(1_c), i, c.shape(0_c),
        var(sum = 0_c),
        for_(k, range(a.shape(1_c)), sum += cast<f32>(a(i, k)) * cast<f32>(b(k, j))),
        c(i, j) = cast<f16>(sum));
});

// 2. A cube reads each tile once, into shared memory.
constexpr auto tiled = kernel(cube<32, 32>, [](A a, B b, C c) {
    Let<"tile_m", usize> tile_m;
    Let<"tile_n", usize> tile_n;
    Let<"k", usize> k;
    Let<"i", u32> i;
    VarOf<"a_tile", shared<f32, 32, 32>> a_tile;
    VarOf<"b_tile", shared<f32, 32, 32>> b_tile;
    Var<"sum", f32> sum;
    auto row = tile_m * 32_c + unit_pos_y;
    auto column = tile_n * 32_c + unit_pos_x;
    return over_cubes(tile_m, c.shape(0_c) / 32_c, tile_n, c.shape(1_c) / 32_c,
        var(a_tile, b_tile, sum = 0_c),
        for_(k, range(0_c, a.shape(1_c), 32_c),
            a_tile(unit_pos_y, unit_pos_x) = cast<f32>(a(row, k + unit_pos_x)),
            b_tile(unit_pos_y, unit_pos_x) = cast<f32>(b(k + unit_pos_y, column)),
            sync_cube,  // the tiles are whole before any unit reads them
            unroll(i, range(32_c), sum += a_tile(unit_pos_y, i) * b_tile(i, unit_pos_x)),
            sync_cube),  // and all have read them before the next are written
        c(row, column) = cast<f16>(sum));
});

// Starts to copy a tile of x from that corner, 16 bytes at a time (cp.async), with 256 units.
constexpr auto copy_tile(auto tile, auto x, auto top, auto left) {
    Let<"turn", usize> turn;
    auto lines = as_lines<8>(tile);
    auto row = (turn * 256_c + unit_pos) / lines.shape(1_c);
    auto column = unit_pos % lines.shape(1_c);
    return unroll(turn, range(lines.len() / 256_c), copy_async(lines(row, column), x(top + row, left / 8_c + column)));
}

// 3. Tensor cores: each of 4 x 2 planes multiplies fragments, for 32 x 64 results.
// 4. With two stages, double buffering: the next tiles are copied meanwhile.
template <int stages>
constexpr auto with_fragments = kernel(cube<256>, plane<32>, [](LinesOfA a, LinesOfB b, PairsOfC c) {
    Let<"tile_m", usize> tile_m;
    Let<"tile_n", usize> tile_n;
    Let<"step", usize> step;
    Let<"half", u32> half;
    Let<"row", u32> row;
    // Rows are padded by 16 bytes, against bank conflicts.
    VarOf<"a_tiles", shared<f16, stages, 128, 40>> a_tiles;
    VarOf<"b_tiles", shared<f16, stages, 32, 136>> b_tiles;
    VarOf<"staging", shared<f32, 8, 16, 68>> staging;
    VarOf<"a_fragment", fragment_a<f16, 32, 32>> a_fragment;
    VarOf<"b_fragment", fragment_b<f16, 32, 64>> b_fragment;
    VarOf<"sums", accumulator<f32, 32, 64>> sums;
    auto top = tile_m * 128_c;
    auto left = tile_n * 128_c;
    auto plane_m = plane_pos / 2_c;
    auto plane_n = plane_pos % 2_c;
    auto steps = range(a.shape(1_c) / 32_c);

    auto fetch = [=](auto next) {
        return block(
            copy_tile(tile_of<128, 32>(a_tiles, next % lit<stages>, 0_c, 0_c), a, top, 32_c * next),
            copy_tile(tile_of<32, 128>(b_tiles, next % lit<stages>, 0_c, 0_c), b, 32_c * next, left),
            commit_copies);
    };
    auto multiply = block(
        var(a_fragment, b_fragment),
        load_fragment(a_fragment, tile_of<32, 32>(a_tiles, step % lit<stages>, plane_m, 0_c)),
        load_fragment(b_fragment, tile_of<32, 64>(b_tiles, step % lit<stages>, 0_c, plane_n)),
        multiply_add(sums, a_fragment, b_fragment));
    // A unit waits only for its own copies, so a barrier follows each wait.
    auto main_loop = [=] {
        if constexpr (stages == 1) {
            return for_(step, steps,
                fetch(step),
                wait_copies<0>,
                sync_cube,
                multiply,
                sync_cube);  // all have read the tiles before the next are copied over them
        } else {
            return block(
                fetch(cast<usize>(0_c)),
                for_(step, steps,
                    wait_copies<0>,
                    sync_cube,  // this also frees the other stage, which the last step read
                    fetch(step + 1_c),
                    multiply),
                wait_copies<0>,  // the copy past the end must land before the epilogue reuses the memory
                sync_cube);
        }
    };

    // Results pass through shared memory, 16 rows at a time, so that their stores are coalesced.
    auto own = tile_of<16, 64>(staging, plane_pos, 0_c, 0_c);
    auto first_row = top + 32_c * plane_m + 16_c * half;
    auto column = left / 2_c + 32_c * plane_n + unit_pos_plane;
    auto epilogue = unroll(half, range(2_c),
        store_fragment(own, sums, half, 0_c),
        sync_plane,  // each unit reads what others wrote
        for_(row, range(16_c), c(first_row + row, column) = cast<f16>(as_lines<2>(own)(row, unit_pos_plane))),
        sync_plane);  // and has done so before the next half is written

    // Arrays of separate blocks use the same shared memory.
    return over_cubes(tile_m, c.shape(0_c) / 128_c, tile_n, c.shape(1_c) / 128_c,
        var(sums),
        fill_fragment(sums, 0_c),
        block(var(a_tiles, b_tiles), main_loop()),
        block(var(staging), epilogue));
});

// 5. Warp specialisation, on Hopper. One unit loads tiles by TMA into a ring of 4 stages, and two warpgroups multiply
// them where they lie (wgmma). Each stage has two mbarriers, whose phases count laps of the ring: one of `full` ends
// when the stage's bytes have landed, and one of `drained` when all 8 consuming planes have read them.
constexpr auto pipelined = kernel(cube<384>, plane<32>, [](A a, B b, PairsOfC c) {
    Let<"tile_m", usize> tile_m;
    Let<"tile_n", usize> tile_n;
    Let<"warpgroup", usize> warpgroup;
    Let<"step", usize> step;
    Let<"i", usize> i;
    Let<"row", usize> row;
    VarOf<"a_tiles", swizzled<f16, 4, 128, 64>> a_tiles;
    VarOf<"b_tiles", swizzled<f16, 4, 64, 256>> b_tiles;
    VarOf<"full", phase_barriers<4, 1>> full;
    VarOf<"drained", phase_barriers<4, 8>> drained;
    VarOf<"sums", accumulator<f32, 16, 256>> sums;
    auto top = tile_m * 128_c;
    auto left = tile_n * 256_c;
    auto steps = range(a.shape(1_c) / 64_c);
    auto stage = step % 4_c;
    auto laps = cast<u32>(step / 4_c);
    auto b_tile = tile_of<64, 256>(b_tiles, stage, 0_c, 0_c);

    auto produce = for_(step, steps,
        wait_phases(drained[stage], laps),  // on the first lap there is nothing to wait for
        arrive_expecting(full[stage], lit<(128 + 256) * 64 * 2>),
        load_tile_async(tile_of<128, 64>(a_tiles, stage, 0_c, 0_c), full[stage], a, top, 64_c * step),
        load_tile_async(b_tile, full[stage], b, 64_c * step, left));

    auto consumer = warpgroup - 1_c;
    auto consume = block(
        var(sums),
        fill_fragment(sums, 0_c),
        for_(step, steps,
            wait_phases(full[stage], laps + 1_c),
            multiply_add_async(sums, tile_of<64, 64>(a_tiles, stage, consumer, 0_c), b_tile),
            wait_products<0>,  // the product reads the stage until it ends
            sync_plane,        // one unit arrives for its whole plane
            if_(unit_pos_plane == 0_c, arrive(drained[stage]))),
        unroll(i, range(0_c, sums.len(), 2_c),
            row = top + 64_c * consumer + 16_c * (plane_pos % 4_c) + fragment_row(sums, i),
            c(row, (left + fragment_column(sums, i)) / 2_c) = cast<f16>(line(sums[i], sums[i + 1_c]))));

    return over_cubes(tile_m, c.shape(0_c) / 128_c, tile_n, c.shape(1_c) / 256_c,
        var(a_tiles, b_tiles, full, drained),
        warpgroup = plane_broadcast_first(unit_pos / 128_c),  // a broadcast shows the compiler that no plane is split
        // The producer gives up its registers to the consumers' accumulators.
        if_(warpgroup == 0_c,
            block(set_registers<40>, if_(unit_pos == 0_c, produce)),
            block(set_registers<232>, consume)));
});

int main(int argc, char** argv) {
    return cubex::generate(argc, argv,
        launcher("naive", naive),
        launcher("tiled", tiled),
        launcher("with_fragments", only_for<target::cuda, target::vulkan>(strided(with_fragments<1>))),
        launcher("with_two_stages", only_for<target::cuda, target::vulkan>(strided(with_fragments<2>))),
        launcher("pipelined", only_for<target::hopper>(strided(pipelined))));
}
