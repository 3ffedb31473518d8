#include "epilogues.cubex.hpp"
#include "runtime/refusal.hpp"
#include "support/sequences.hpp"

using namespace cubex;
using test::filled, test::stream, test::tabulate, test::upload;

namespace {

constexpr std::size_t rows = 70;
constexpr std::size_t depth = 104;
constexpr std::size_t columns = 72;

f32 left(std::size_t i) { return static_cast<f32>(i % 5); }
f32 right(std::size_t i) { return static_cast<f32>(i % 7) - 3; }

// With the rows counted in matrices of `height`.
f32 expected_at(std::size_t row, std::size_t column, std::size_t height, std::size_t terms) {
    const std::size_t marks = column + 1000 * (row % height) + 500'000 * (row / height);
    auto sum = static_cast<f32>(marks);
    for (std::size_t k = 0; k < terms; ++k) sum += left(row * depth + k) * right(k * columns + column);
    return sum;
}

std::vector<f32> expected(std::size_t height) {
    return tabulate<f32>(2 * rows * columns,
                         [=](std::size_t i) { return expected_at(i / columns, i % columns, height, depth); });
}

struct Operands {
    Buffer<f16> a = upload(tabulate<f16>(2 * rows * depth, left));
    Buffer<f16> b = upload(tabulate<f16>(depth * columns, right));
    Buffer<f32> bias = upload(test::counting<f32>(columns));
    Buffer<f32> y = filled<f32>(2 * rows * columns);
};

}  // namespace

TEST_CASE("a matmul's epilogue gets each sum with its place and the user's parameters") {
    for (const auto launch :
         {epilogues::in_tiles, epilogues::as_transposes, epilogues::for_few_rows, epilogues::in_parts}) {
        Operands x;
        launch(stream(),
               tensor(x.a, {2, rows, depth}),
               tensor(x.b, {1, depth, columns}),
               tensor(x.y, {2, rows, columns}),
               x.bias);
        CHECK_ELEMENTS(x.y, expected(rows));
        CHECK_REFUSED(launch(stream(),
                             tensor(x.a, {2, rows, depth}),
                             tensor(x.b, {1, 96, columns}),
                             tensor(x.y, {2, rows, columns}),
                             x.bias),
                      invalid_argument,
                      "the sides are 96 and 104");
    }
}

TEST_CASE("a fused matmul stacks its batch and repacks its operands, as the prebuilt one does") {
    constexpr std::size_t terms = depth - 1;
    const bool has_tma = test::device().properties().features.hopper && test::device().properties().plane_size <= 32;
    for (const bool by_columns : {false, true}) {
        Operands x;
        const auto a =
            upload(tabulate<f16>(2 * rows * terms, [](std::size_t i) { return left(i / terms * depth + i % terms); }));
        const auto y =
            by_columns ? tensor(x.y, {2, rows, columns}, {rows, 1, 2 * rows}) : tensor(x.y, {2, rows, columns});
        const auto launches = launches_of([&] {
            epilogues::rearranged(stream(), tensor(a, {2, rows, terms}), tensor(x.b, {1, terms, columns}), y, x.bias);
        });
        CHECK((launches.back().tensor_cores == TensorCores::wgmma) == (has_tma && !test::takes_whole_tiles()));
        CHECK(launches.size() == (test::device().properties().features.hopper ? 2U : 1U));
        CHECK_ELEMENTS(x.y, tabulate<f32>(x.y.size(), [=](std::size_t i) {
                           const std::size_t row = by_columns ? i % (2 * rows) : i / columns;
                           const std::size_t column = by_columns ? i / (2 * rows) : i % columns;
                           return expected_at(row, column, 2 * rows, terms) - static_cast<f32>(1000 * row);
                       }));
    }
}

TEST_CASE("whole tiles have an epilogue too, in several bands, and their operands may be parts of wider matrices") {
    constexpr std::size_t height = 9 * std::size_t{128};
    const auto a = upload(tabulate<f16>(2 * height * depth, left));
    const auto b =
        upload(tabulate<f16>(64 * std::size_t{256}, [](std::size_t i) { return right(i / 256 * columns + i % 256); }));
    const auto bias = upload(test::counting<f32>(256));
    Buffer<f32> y = filled<f32>(2 * height * 256);
    epilogues::in_whole_tiles(stream(),
                              tensor(a, {2, height, depth}).slice(2, 0, 64),
                              tensor(b, {1, 64, 256}),
                              tensor(y, {2, height, 256}),
                              bias);
    CHECK_ELEMENTS(y, tabulate<f32>(y.size(), [](std::size_t i) { return expected_at(i / 256, i % 256, height, 64); }));
}

TEST_CASE("an epilogue may read the output, to accumulate in it") {
    Operands x;
    Buffer<f32> y = upload(test::counting<f32>(rows * columns));
    const auto c = tensor(y, {rows, columns});
    epilogues::adding(stream(), tensor(x.a, {rows, depth}), tensor(x.b, {depth, columns}), c, c);
    CHECK_ELEMENTS(y, tabulate<f32>(y.size(), [](std::size_t i) {
                       const std::size_t row = i / columns;
                       return expected_at(row, i % columns, rows, depth) + static_cast<f32>(row * columns) -
                              static_cast<f32>(1000 * row);
                   }));
}

TEST_CASE("a convolution's epilogue gets each sum with its place") {
    Operands x;
    const auto run = [&](u32 padding) {
        epilogues::conv2d(stream(),
                          tensor(x.a, {2, 7, 10, depth}),
                          tensor(x.b, {1, 1, depth, columns}),
                          tensor(x.y, {2, 7, 10, columns}),
                          {1, 1},
                          {0, padding},
                          {1, 1},
                          x.bias);
    };
    run(0);
    CHECK_ELEMENTS(x.y, expected(2 * rows));
    CHECK_REFUSED(run(1), invalid_argument, "the sides are 10 and 12");
}

TEST_CASE("so does that of a depthwise filter") {
    Operands x;
    epilogues::depthwise(stream(),
                         tensor(x.a, {2, 7, 10, depth}).slice(3, 0, columns),
                         tensor(x.b.view(0, columns), {1, 1, 1, columns}),
                         tensor(x.y, {2, 7, 10, columns}),
                         {1, 1},
                         {0, 0},
                         {1, 1},
                         x.bias);
    CHECK_ELEMENTS(x.y, tabulate<f32>(x.y.size(), [](std::size_t i) {
                       const std::size_t pixel = i / columns;
                       const std::size_t feature = i % columns;
                       return expected_at(pixel, feature, 2 * rows, 0) + left(pixel * depth + feature) * right(feature);
                   }));
}
