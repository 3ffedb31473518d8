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
std::vector<f32> expected(std::size_t height) {
    return tabulate<f32>(2 * rows * columns, [=](std::size_t i) {
        const std::size_t row = i / columns;
        const std::size_t marks = i % columns + 1000 * (row % height) + 500'000 * (row / height);
        auto sum = static_cast<f32>(marks);
        for (std::size_t k = 0; k < depth; ++k) sum += left(row * depth + k) * right(k * columns + i % columns);
        return sum;
    });
}

struct Operands {
    Buffer<f16> a = upload(tabulate<f16>(2 * rows * depth, left));
    Buffer<f16> b = upload(tabulate<f16>(depth * columns, right));
    Buffer<f32> bias = upload(test::counting<f32>(columns));
    Buffer<f32> y = filled<f32>(2 * rows * columns);
};

}  // namespace

TEST_CASE("a matmul's epilogue gets each sum with its place and the user's parameters") {
    for (const auto launch : {epilogues::on_hopper, epilogues::with_fragments, epilogues::for_few_rows}) {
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

TEST_CASE("so does a convolution's") {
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
