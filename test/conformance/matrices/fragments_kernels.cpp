// Fragments, tiles and asynchronous copies. Each kernel is one plane, of a GPU's size or of lavapipe's.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

constexpr int side = 32;
template <class T> constexpr auto padded = shared<T, side, side + 16 / sizeof(T)>;

// Lavapipe takes minutes to compile a whole square of its small matrices, so planes of 8 work on its first corner.
template <int units> constexpr int reach = units == 8 ? 16 : side;

template <int size = side> constexpr auto square(auto array) { return tile_of<size, size>(array, 0_c, 0_c); }
constexpr auto each_place(auto visit) {
    return for_(range(unit_pos, lit<side * side>, cube_dim),
                [=](auto i) { return visit(i, i / lit<side>, i % lit<side>); });
}
constexpr auto read(auto tile, auto x) {
    return each_place([=](auto i, auto row, auto column) { return tile(row, column) = x[i]; });
}
template <int size = side> constexpr auto write(auto y, auto tile) {
    return block(sync_cube, each_place([=](auto i, auto row, auto column) {
                     return if_(row < lit<size> && column < lit<size>, y[i] = tile(row, column));
                 }));
}

// y = 3 + a * b, with the operands stored by rows or by columns.
template <class Operand, class T, class Sum, int units, bool is_swizzled = false>
constexpr auto product =
    kernel(cube<units>, plane<units>, [](In<"a", T> a, In<"b", T> b, Out<"y", Sum> y, Scalar<"turned", bool> turned) {
        constexpr auto declared = [] {
            if constexpr (is_swizzled) {
                return swizzled<T, side, side>;
            } else {
                return padded<T>;
            }
        }();
        return let(declared,
                   declared,
                   padded<Sum>,
                   fragment_a<Operand, reach<units>, side>,
                   fragment_b<Operand, side, reach<units>>,
                   accumulator<Sum, reach<units>, reach<units>>,
                   [=](auto left, auto right, auto result, auto fa, auto fb, auto sums) {
                       auto load = [=](auto from_a, auto from_b) {
                           return block(read(from_a, a),
                                        read(from_b, b),
                                        sync_cube,
                                        load_fragment(fa, tile_of<reach<units>, side>(from_a, 0_c, 0_c)),
                                        load_fragment(fb, tile_of<side, reach<units>>(from_b, 0_c, 0_c)));
                       };
                       return block(if_(turned,
                                        load(transposed(square(left)), transposed(square(right))),
                                        load(square(left), square(right))),
                                    fill_fragment(sums, 3_c),
                                    multiply_add(sums, fa, fb),
                                    store_fragment(square<reach<units>>(result), sums),
                                    write<reach<units>>(y, result));
                   });
    });

// y = the transpose of (2 x + 1) * x, stored in parts of 16 x 16.
constexpr auto chained = kernel(cube<32>, plane<32>, [](In<"x", f32> x, Out<"y", f32> y) {
    return let(padded<f32>,
               padded<f16>,
               accumulator<f32, side, side>,
               fragment_a<f16, side, side>,
               fragment_b<f16, side, side>,
               [=](auto wide, auto narrow, auto sums, auto fa, auto fb) {
                   auto store_part = [=](auto i) {
                       return store_fragment(tile_of<16, 16>(transposed(square(wide)), i / 2_c, i % 2_c),
                                             sums,
                                             i / 2_c,
                                             i % 2_c);
                   };
                   return block(
                       read(wide, x),
                       each_place([=](auto i, auto row, auto column) { return narrow(row, column) = cast<f16>(x[i]); }),
                       sync_cube,
                       load_fragment(sums, square(wide)),
                       load_fragment(fb, square(narrow)),
                       map_fragment(sums, fn([](auto v) { return 2_c * v + 1_c; })),
                       cast_fragment(fa, sums),
                       fill_fragment(sums, 0_c),
                       multiply_add(sums, fa, fb),
                       sync_cube,
                       unroll(range(lit<side * side / 256>), store_part),
                       write(y, wide));
               });
});

// y = 100 * row + column.
template <int units>
constexpr auto places = kernel(cube<units>, plane<units>, [](Out<"y", i32> y) {
    return let(padded<i32>, accumulator<i32, side, side>, [=](auto result, auto sums) {
        auto name = [=](auto i) {
            return sums[i] = cast<i32>(100_c * fragment_row(sums, i) + fragment_column(sums, i));
        };
        return block(unroll(range(sums.len()), name), store_fragment(square(result), sums), write(y, result));
    });
});

// The first rows of x, by lines, then by scalars, and last as a number that is not loaded.
constexpr auto copied = kernel(cube<64>, [](In<"x", f32> x, Out<"y", f32> y) {
    return let(swizzled<f32, side, side>, [=](auto tile) {
        auto rest = for_(range(320_c + unit_pos, lit<side * side>, 64_c),
                         [=](auto i) { return copy_async(tile(i / lit<side>, i % lit<side>), 7_c); });
        return block(copy_async(as_lines<4>(tile)(unit_pos / 8_c, unit_pos % 8_c), as_lines<4>(x)[unit_pos]),
                     commit_copies,
                     copy_async(tile(8_c + unit_pos / 32_c, unit_pos % 32_c), x[256_c + unit_pos]),
                     std::move(rest),
                     commit_copies,
                     wait_copies<0>,
                     write(y, tile));
    });
});

template <class... K> constexpr auto not_for_vulkan(K... k) { return only_for<target::cuda, target::cpu>(k...); }

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("product",
                 product<f16, f16, f32, 32>,
                 product<i8, i8, i32, 32>,
                 product<bf16, bf16, f32, 32>,
                 not_for_vulkan(product<tf32, f32, f32, 32>, product<f64, f64, f64, 32>),
                 only_for<target::hopper, target::cpu>(product<e4m3, e4m3, f32, 32>, product<e5m2, e5m2, f32, 32>)),
        launcher("swizzled_product",
                 not_for_vulkan(product<f16, f16, f32, 32, true>,
                                product<i8, i8, i32, 32, true>,
                                product<tf32, f32, f32, 32, true>,
                                product<f64, f64, f64, 32, true>)),
        launcher("chained", chained),
        launcher("product_in_8", only_for<target::vulkan>(product<f16, f16, f32, 8>)),
        launcher("places", not_for_vulkan(places<32>)),
        launcher("places_in_8", only_for<target::cpu>(places<8>)),
        launcher("copied", copied));
}
