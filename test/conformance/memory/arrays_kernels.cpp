// Local arrays, shared arrays and tables.
#include <array>
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

constexpr auto own_grid = kernel([](Out<"y", u32> y) {
    return over(y.len(), [=](auto i) {
        return let(local<u32, 3, 4>, [=](auto grid) {
            return block(for_(range(grid.len()), [=](auto k) { return grid[k] = cast<u32>(i * 100_c + k); }),
                         y[i] = grid(i % 4_c, i % 5_c));
        });
    });
});

template <class T>
constexpr auto transpose = kernel(cube<8, 6>, [](Out<"x", T> x) {
    return let(shared<T, 6, 9>, [=](auto tile) {
        auto at = cube_pos * cube_dim + unit_pos;
        return block(tile(unit_pos_y, unit_pos_x) = x[at], sync_cube, x[at] = tile(unit_pos % 6_c, unit_pos / 6_c));
    });
});

constexpr auto side_by_side = kernel(cube<3>, [](Out<"y", u64> y) {
    return let(shared<u8, 3>,
               aligned<256>(shared<u64, 3>),
               shared<bool, 3>,
               shared<Line<u16, 2>, 3>,
               [=](auto a, auto b, auto c, auto d) {
                   auto other = 2_c - unit_pos;
                   return block(a[unit_pos] = cast<u8>(unit_pos + 1_c),
                                b[unit_pos] = cast<u64>(unit_pos + 1_c) << 40_c,
                                c[unit_pos] = unit_pos == 0_c,
                                d[unit_pos] = cast<u16>(unit_pos) * line<u16>(1_c, 100_c),
                                sync_cube,
                                y[unit_pos] = cast<u64>(a[other]) + b[other] + cast<u64>(c[other]) * 10_c +
                                              cast<u64>(d[other][1_c]));
               });
});

// Fills an array with `seed + i`, and gives each unit the sum of a share that other units wrote.
template <class T, std::size_t length>
constexpr auto sum_through = fn([](auto seed) {
    return let(shared<T, length>, var(0_c), [=](auto array, auto total) {
        auto share = range(unit_pos, array.len(), cube_dim);
        return block(for_(share, [=](auto i) { return array[i] = cast<T>(seed + i); }),
                     sync_cube,
                     for_(share, [=](auto i) { return total += cast<u32>(array[array.len() - 1_c - i]); }),
                     total);
    });
});

// Together the three would pass Vulkan's 48 KiB.
constexpr auto reuse = kernel(cube<64>, [](Scalar<"turns", u32> turns, Out<"y", u32> y) {
    return for_(range(turns), [=](auto turn) {
        return y[unit_pos] +=
               sum_through<u32, 6144>(turn) + sum_through<f32, 6144>(turn + 1_c) + sum_through<u64, 3072>(turn + 2_c);
    });
});

constexpr auto outlives = kernel(cube<64>, [](Out<"y", u32> y) {
    return let(shared<u32, 2048>, [=](auto kept) {
        return block(kept[unit_pos] = cast<u32>(unit_pos), sync_cube, for_(range(2_c), [=](auto turn) {
                         return block(y[unit_pos] += kept[63_c - unit_pos] + sum_through<u32, 4096>(turn), sync_cube);
                     }));
    });
});

constexpr auto large = kernel(cube<64>, [](Out<"y", u32> y) { return y[unit_pos] = sum_through<u32, 15360>(0_c); });

constexpr auto tables = kernel([](In<"indices", i32> indices, Out<"y", Line<f64, 4>> y) {
    return over(y.len(), [=](auto i) {
        auto k = indices[i];
        return y[i] = line(cast<f64>(table<std::array<i8, 3>{-128, 5, 127}>[k]),
                           cast<f64>(table<std::array{-0.5F, 1.5F, 4.0F}>[k]),
                           cast<f64>(table<std::array<u64, 2>{1ULL << 40, 3}>[k]),
                           cast<f64>(table<std::array{true, false, true}>[k]));
    });
});

constexpr auto squares = [] {
    std::array<u32, 300> all{};
    for (u32 i = 0; i < all.size(); ++i) all[i] = i * i;
    return all;
}();

// Too long for registers, and read at one index by the whole plane.
constexpr auto long_arrays = kernel(cube<8>, [](Scalar<"index", u32> index, Out<"y", u32> y) {
    return let(local<u32, 300>, [=](auto own) {
        return block(for_(range(own.len()), [=](auto i) { return own[i] = cast<u32>(i); }),
                     y[unit_pos] = own[index] + table<squares>[index]);
    });
});

// Whole cubes leave early or skip the barrier, and the second is vouched for.
constexpr auto some_cubes = kernel(cube<40>, [](Out<"x", u32> x) {
    return let(shared<u32, 40>, x[absolute_pos], [=](auto all, auto own) {
        return block(if_(cube_pos == 1_c, terminate_),
                     if_(assume_uniform(own < 120_c),
                         block(all[unit_pos] = own, sync_cube, x[absolute_pos] = all[39_c - unit_pos])));
    });
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("own_grid", own_grid),
                           launcher("transpose", transpose<u8>, transpose<i16>, transpose<f32>, transpose<f64>),
                           launcher("side_by_side", side_by_side),
                           launcher("reuse", reuse),
                           launcher("outlives", outlives),
                           launcher("large", only_for<target::cuda>(large)),
                           launcher("tables", tables),
                           launcher("long_arrays", long_arrays),
                           launcher("some_cubes", some_cubes));
}
