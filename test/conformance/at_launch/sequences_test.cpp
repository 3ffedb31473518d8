#include "support/sequences.hpp"
#include "runtime/refusal.hpp"
#include "sequences.cubex.hpp"

using namespace cubex;
using test::filled, test::stream, test::upload;

TEST_CASE("each unit chooses its own buffer and scalar, which are empty and zero out of range") {
    const auto a = upload<i16>({0, 1});
    const auto b = upload<i16>({2});
    const auto c = upload<i16>({0, -3, 0});
    const auto which = upload<i8>({2, 0, 1, 3, -1, -128, 0, 2});
    const std::array<Line<i32, 2>, 3> bias{{{9, 10}, {9, 100}, {9, 1000}}};
    auto y = filled<i32>(8, 9);
    sequences::gather(stream(), CubeCount(1), {a, b, c}, bias, which, y);
    CHECK_ELEMENTS(y, {2997, 21, 100, 0, 0, 0, 21, 2997});

    const auto report = [&] {
        sequences::gather_reporting(stream(), CubeCount(1), {a, a, c}, bias, filled<i8>(8, 3), y);
        stream().synchronize();
    };
    CHECK_REFUSED(report(), kernel_failed, "index 3 is out of bounds for x, whose length is 3");
}

TEST_CASE("a chosen tensor has its own shape and strides") {
    const auto x = upload(test::counting<f32>(12));
    auto first = filled<f32>(6);
    auto second = filled<f32>(4);
    sequences::transpose_each(stream(), {tensor(x, {2, 3}), tensor(x, {2, 2}, {6, 2})},
        {tensor(first, {3, 2}), tensor(second, {2, 2})});
    CHECK_ELEMENTS(first, {0, 3, 1, 4, 2, 5});
    CHECK_ELEMENTS(second, {0, 6, 2, 8});
    sequences::transpose_each(stream(), {tensor(x, {1, 3}), tensor(x, {2, 2})},
        {tensor(first, {3, 2}), tensor(second, {2, 2})});
    CHECK_ELEMENTS(first, {0, 0, 1, 0, 2, 0});
    CHECK_ELEMENTS(second, {0, 2, 1, 3});
}

TEST_CASE("a chosen output may be one that is also named by a literal") {
    for (const u32 k : {0U, 1U}) {
        std::array y{filled<u32>(32), filled<u32>(32)};
        sequences::aliased(stream(), CubeCount(1), k, {y[0], y[1]});
        CHECK_ELEMENTS(y[k], test::tabulate<u32>(32, [=](std::size_t i) { return (5 + k) << i % 2; }));
    }
}

TEST_CASE("a chosen buffer has its own alignment, which a view as lines asks of all") {
    auto y = filled<u16>(6);
    sequences::counted(stream(), {y.view(0, 1), y.view(3, 1), y.view(4, 1)});
    CHECK_ELEMENTS(y, {10, 0, 0, 20, 10, 0});

    const auto x = upload(test::counting<u32>(9));
    auto sums = filled<u32>(2);
    sequences::summed(stream(), {x.view(0, 4), x.view(4, 4)}, sums);
    CHECK_ELEMENTS(sums, {6, 22});
    CHECK_REFUSED(sequences::summed(stream(), {x.view(0, 4), x.view(5, 4)}, sums), no_variant, "x[1] is not aligned");
}

TEST_CASE("steps index a Sequence in a loop") {
    auto y = filled<u32>(6);
    sequences::each_in_turn(stream(), {7, 8}, {tensor(y.view(0, 3), {2}, {2}), tensor(y.view(3, 2), {2})}, 3);
    CHECK_ELEMENTS(y, {7, 0, 7, 8, 8, 0});
}
