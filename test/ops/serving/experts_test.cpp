// The grouped product, and that of fp8 with block scales.
#include "ops/cases.hpp"
#include "ops/products.hpp"
#include "ops/serving/batches.hpp"

using namespace test;
namespace ops = cubex::ops;

TEST_CASE("each group of rows meets its own matrix, and other rows are left") {
    const Numbers offsets{2, 3, 3, 140, 150};
    constexpr std::size_t rows = 153;
    for (const auto& [elem, layout] : {std::pair(Elem::bf16, Layout::dense),
                                       std::pair(Elem::f16, Layout::spaced),
                                       std::pair(Elem::f32, Layout::reversed)}) {
        const std::size_t depth = elem == Elem::bf16 ? 72 : 19;
        const std::size_t columns = elem == Elem::bf16 ? 136 : 21;
        CAPTURE(name_of(elem));
        const Array a = Array::random(elem, {rows, depth}, layout, -1, 1);
        const Array b = Array::random(elem, {4, depth, columns}, layout, -1, 1);
        Numbers expected(rows * columns);
        std::fill_n(expected.begin(), 2 * columns, 9);
        std::fill_n(expected.rbegin(), 3 * columns, 9);
        const Array y(elem, {rows, columns}, layout, Numbers(expected.size(), 9));
        ops::grouped_matmul(stream(), a, b, Array(Elem::i32, {5}, Layout::dense, offsets), y);
        const Numbers left = a.values();
        const Numbers right = b.values();
        for (std::size_t group = 0; group < 4; ++group) {
            const auto first = static_cast<std::size_t>(offsets[group]);
            add_product(&left[first * depth],
                        &right[group * depth * columns],
                        &expected[first * columns],
                        static_cast<std::size_t>(offsets[group + 1]) - first,
                        depth,
                        columns);
        }
        CHECK_NEAR(y.values(), expected, product_tolerance(elem), 1);

        const Array zeros(elem, {rows, depth}, layout, Numbers(rows * depth));
        const Array cleared(elem, {rows, columns}, layout, Numbers(expected.size()));
        ops::grouped_matmul(stream(), zeros, b, Array(Elem::i32, {5}, Layout::dense, {150, 2e9, -1, 2e9, 0}), cleared);
        CHECK_EXACT(cleared, Numbers(expected.size()));
    }
}

TEST_CASE("a product of fp8 takes the scale of each block") {
    using Sizes = std::array<std::size_t, 3>;
    const std::size_t many = std::size_t{device().properties().cores} / 3 * 128 + 9;
    for (const auto& [rows, depth, columns] : {Sizes{70, 272, 136}, Sizes{3, 131, 130}, Sizes{many, 144, 264}}) {
        const std::size_t across = columns / 128 + 1;
        const std::size_t blocks = depth / 128 + 1;
        Numbers left = Ragged::eighths(rows * depth, 1);
        Numbers right = Ragged::eighths(depth * columns, 2);
        const Array a_scales = Array::random(Elem::f32, {rows, blocks}, Layout::padded, 0.1, 1);
        const Array b_scales = Array::random(Elem::f32, {blocks, across}, Layout::dense, 0.1, 1);
        const Array y(Elem::bf16, {rows, columns});
        ops::scaled_matmul(stream(),
                           Array(Elem::e4m3, {rows, depth}, Layout::dense, left),
                           a_scales,
                           Array(Elem::e4m3, {depth, columns}, Layout::reversed, right),
                           b_scales,
                           y);
        const Numbers of_left = a_scales.values();
        const Numbers of_right = b_scales.values();
        for (std::size_t i = 0; i < left.size(); ++i) left[i] *= of_left[i / depth * blocks + i % depth / 128];
        for (std::size_t i = 0; i < right.size(); ++i)
            right[i] *= of_right[i / columns / 128 * across + i % columns / 128];
        Numbers expected(rows * columns);
        add_product(left.data(), right.data(), expected.data(), rows, depth, columns);
        CHECK_NEAR(y.values(), expected, product_tolerance(Elem::bf16), 1);
    }
}
