// Mistakes in asynchronous pipelines.
#include "twins.hpp"

using namespace cubex::lang;

namespace {

using Y = Out<"y", u32>;
using X = InTensor<"x", u32, 2>;
using Z = OutTensor<"z", u32, 2>;

constexpr auto leads = unit_pos == 0_c;
constexpr auto own_place(auto tile) { return tile(unit_pos / 8_c, unit_pos % 8_c); }

template <bool mended>
constexpr auto copy_unawaited = kernel(cube<32>, [](Y y) {
    return let(shared<u32, 2, 32>, [=](auto own) {
        auto start = [=](auto group) { return block(copy_async(own(group, unit_pos), 1_c), commit_copies); };
        return block(start(0_c),
                     start(1_c),
                     wait_copies < mended ? 0 : 1 >,
                     y[absolute_pos] = own(1_c, unit_pos),
                     wait_copies<0>);
    });
});

// A tile of 256 bytes, with a barrier for its load.
template <class Lambda> constexpr auto with_tile(Lambda lambda) {
    return kernel(cube<64>, plane<32>, [=](X x, Z z) {
        return let(swizzled<u32, 8, 8>, phase_barriers<1, 1>, [=](auto tile, auto full) {
            auto load = [=](auto bytes) {
                return if_(leads,
                           block(arrive_expecting(full[0_c], bytes), load_tile_async(tile, full[0_c], x, 0_c, 0_c)));
            };
            auto use = [=] { return z(8_c * cube_pos + unit_pos / 8_c, unit_pos % 8_c) = own_place(tile); };
            auto store = [=] { return if_(leads, store_tile_async(tile, z, 8_c * cube_pos, 0_c)); };
            return lambda(tile, full, load, use, store);
        });
    });
}

template <bool mended>
constexpr auto load_unawaited = with_tile([](auto, auto full, auto load, auto use, auto) {
    return block(load(256_c), sync_cube, only_if<mended>(wait_phases(full[0_c], 1_c)), use());
});

template <bool mended>
constexpr auto too_many_bytes = with_tile([](auto, auto full, auto load, auto use, auto) {
    return block(load(lit < mended ? 256 : 512 >), wait_phases(full[0_c], 1_c), use());
});

template <bool mended>
constexpr auto refilled_too_soon = with_tile([](auto, auto full, auto load, auto use, auto) {
    return block(load(256_c),
                 wait_phases(full[0_c], 1_c),
                 only_if<!mended>(sync_cube),
                 use(),
                 only_if<mended>(sync_cube),
                 load(256_c),
                 wait_phases(full[0_c], 2_c));
});

template <bool mended>
constexpr auto phase_skipped = with_tile([](auto, auto full, auto load, auto use, auto) {
    return block(load(256_c), sync_cube, wait_phases(full[0_c], lit < mended ? 1 : 3 >), use());
});

template <bool mended>
constexpr auto store_overwritten = with_tile([](auto tile, auto, auto, auto, auto store) {
    return block(own_place(tile) = 1_c,
                 sync_cube,
                 store(),
                 only_if<mended>(wait_stores<0>),
                 sync_cube,
                 own_place(tile) = 2_c,
                 wait_stores<0>);
});

template <bool mended>
constexpr auto store_outlived = with_tile([](auto tile, auto, auto, auto, auto store) {
    return block(own_place(tile) = 1_c, sync_cube, store(), only_if<mended>(wait_stores<0>));
});

// The sums of a product that is under way, and the tile that it reads.
template <class Lambda> constexpr auto with_product(Lambda lambda) {
    return kernel(cube<128>, plane<32>, [=](Y y) {
        return let(swizzled<f16, 64, 16>, accumulator<f32, 16, 64>, [=](auto tile, auto sums) {
            auto fill = [=] {
                return unroll(range(8_c), [=](auto i) { return tile(unit_pos / 2_c, unit_pos % 2_c * 8_c + i) = 1_c; });
            };
            return block(fill(), sync_cube, multiply_async(sums, tile, transposed(tile)), lambda(fill, [=] {
                             return y[absolute_pos] = cast<u32>(sums[0_c]);
                         }));
        });
    });
}

template <bool mended>
constexpr auto sums_unawaited =
    with_product([](auto, auto use) { return block(wait_products < mended ? 0 : 1 >, use()); });

template <bool mended>
constexpr auto operand_overwritten = with_product([](auto fill, auto use) {
    return block(only_if<mended>(wait_products<0>), sync_cube, fill(), wait_products<0>, use());
});

template <bool mended>
constexpr auto nobody_comes = kernel(cube<64>, plane<32>, [](Y) {
    return if_(plane_pos == 0_c, sync_units<64>(1_c), arrive_units<64>(lit < mended ? 1 : 2 >));
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           TWINS(copy_unawaited),
                           TWINS(load_unawaited),
                           TWINS(too_many_bytes),
                           TWINS(refilled_too_soon),
                           TWINS(phase_skipped),
                           TWINS(store_overwritten),
                           TWINS(store_outlived),
                           TWINS(sums_unawaited),
                           TWINS(operand_overwritten),
                           TWINS(nobody_comes));
}
