#include <algorithm>

#include "blocks.cubex.hpp"
#include "runtime/refusal.hpp"
#include "support/sequences.hpp"

using namespace cubex;
using test::filled, test::stream, test::tabulate, test::upload;

namespace {

u32 scrambled(std::size_t i) { return static_cast<u32>(i * 0x9E37'79B9'7F4A'7C15U >> 40); }

}  // namespace

TEST_CASE("a reduction through a struct, along either axis and both") {
    constexpr std::size_t columns = 9001;
    const auto x = upload(tabulate<i32>(3 * columns, [](std::size_t i) { return (i / columns + 1) * (i % columns); }));
    auto y = filled<i32>(columns);
    blocks::spread(stream(), tensor(x, {3, columns}), tensor(y, {1, columns}));
    CHECK_ELEMENTS(y, tabulate<i32>(columns, [](std::size_t i) { return 2 * i; }));
    blocks::spread(stream(), tensor(x, {3, columns}), tensor(y, {3, 1}));
    CHECK_ELEMENTS(y.view(0, 3).download(), {9000, 18000, 27000});
    blocks::spread(stream(), tensor(x, {3, columns}), tensor(y, {1, 1}));
    CHECK_ELEMENTS(y.view(0, 1).download(), {27000});
    CHECK_REFUSED(blocks::spread(stream(), tensor(x, {3, columns}), tensor(y, {2, 1})),
                  invalid_argument,
                  "the sides are 2 and 3");
}

TEST_CASE("a reduction through a struct, of short rows and of narrow columns") {
    constexpr std::size_t rows = 20'001;
    const auto x = upload(tabulate<i32>(3 * rows, [](std::size_t i) { return (i % 3 + 1) * (i / 3); }));
    auto y = filled<i32>(rows);
    blocks::spread(stream(), tensor(x, {rows, 3}), tensor(y, {rows, 1}));
    CHECK_ELEMENTS(y, tabulate<i32>(rows, [](std::size_t i) { return 2 * i; }));
    blocks::spread(stream(), tensor(x, {rows, 3}), tensor(y, {1, 3}));
    CHECK_ELEMENTS(y.view(0, 3).download(), {20'000, 40'000, 60'000});
}

TEST_CASE("a reduction whose fns take an index, a count and a buffer") {
    constexpr std::size_t count = 8192;
    const auto x = filled(count, f16(1000.0F));
    auto y = filled<f32>(1);
    blocks::weighted_mean(stream(), tensor(x, {count}), tensor(y, {1}), upload(tabulate<f32>(count, [](std::size_t i) {
                              return i % 4;
                          })));
    CHECK_ELEMENTS(y, {1500});
}

TEST_CASE("scans keep the order of a join that does not commute") {
    for (const auto& [rows, columns] : {std::pair{1U, 30'001U}, {2U, 20'000U}, {50U, 37U}, {9U, 3000U}}) {
        for (const bool across : {false, true}) {
            CAPTURE(rows, columns, across);
            const std::size_t strides[] = {across ? 1 : columns, across ? rows : 1};
            const auto bytes = tabulate<u8>(std::size_t{rows} * columns, scrambled);
            std::vector<u32> expected(bytes.size());
            for (std::size_t row = 0; row < rows; ++row) {
                for (u32 column = 0, hash = 0; column < columns; ++column) {
                    const std::size_t place = row * strides[0] + column * strides[1];
                    expected[place] = hash = 31 * hash + bytes[place];
                }
            }
            const auto x = upload(bytes);
            auto y = filled<u32>(bytes.size());
            blocks::hashes(stream(), tensor(x, {rows, columns}, strides), tensor(y, {rows, columns}, strides));
            CHECK_ELEMENTS(y, expected);
        }
    }
    constexpr std::size_t count = 70'000;
    auto x = upload(tabulate<u32>(count, [](std::size_t i) { return i % 11'000 == 5 || i % 11'000 == 40 ? i : 0; }));
    blocks::last_nonzero(stream(), tensor(x, {count}), tensor(x, {count}));
    CHECK_ELEMENTS(x, tabulate<u32>(count, [](std::size_t i) {
                       return i <= 5 ? 0 : (i - 6) / 11'000 * 11'000 + ((i - 6) % 11'000 < 35 ? 5 : 40);
                   }));
}

// The longest has more tiles than the simulator runs at once, so where it shuffles Vulkan's cubes some time out.
TEST_CASE("a scan whose results are wider than its elements") {
    for (const auto& [rows, columns] : {std::pair{2U, 550'001U}, {900U, 13U}, {5U, 3001U}}) {
        const bool across = rows == 5;
        CAPTURE(rows, columns);
        const std::size_t strides[] = {across ? 1 : columns, across ? rows : 1};
        const auto bytes = tabulate<u8>(std::size_t{rows} * columns, [](std::size_t i) { return i % 7; });
        std::vector<u32> expected(bytes.size());
        for (std::size_t i = 0, count = 0; i < bytes.size(); ++i) {
            const std::size_t place = i / columns * strides[0] + i % columns * strides[1];
            count = (i % columns == 0 ? 0 : count) + bytes[place] % 2;
            expected[place] = static_cast<u32>(count);
        }
        const auto x = upload(bytes);
        auto y = filled<u32>(bytes.size());
        blocks::count_odd(stream(), tensor(x, {rows, columns}, strides), tensor(y, {rows, columns}, strides));
        CHECK_ELEMENTS(y, expected);
    }
}

TEST_CASE("a map of rows by a statistic, with a vector") {
    for (const std::size_t columns : {4U, 7U, 513U, 1024U}) {
        CAPTURE(columns);
        // The sizes of a row add up to a power of two, so every quotient is exact.
        const auto value = [=](std::size_t i) { return i % columns < 4 ? -2.0F : 0.0F; };
        auto x = upload(tabulate<f32>(3 * columns, value));
        const auto offsets = upload(test::counting<f32>(columns));
        blocks::shares(stream(), tensor(x, {3, columns}), tensor(x, {3, columns}), offsets);
        CHECK_ELEMENTS(x, tabulate<f32>(3 * columns, [&](std::size_t i) {
                           return value(i) / 8 + static_cast<f32>(i % columns);
                       }));
        CHECK_REFUSED(blocks::shares(stream(), tensor(x, {3, columns}), tensor(x, {3, columns}), offsets.view(0, 3)),
                      invalid_argument,
                      "the sides are 3 and");
    }
}

TEST_CASE("a map that branches, with each input broadcast another way") {
    for (const std::size_t columns : {4U, 5U}) {
        const auto which = test::device().upload(std::vector{true, false});
        const auto a = upload(test::counting<i16>(3 * columns));
        const auto b = upload(test::counting<u32>(columns));
        auto y = filled<i64>(6 * columns);
        blocks::choose(stream(),
                       tensor(which, {2, 1, 1}),
                       tensor(a, {1, 3, columns}),
                       tensor(b, {1, 1, columns}),
                       tensor(y, {2, 3, columns}));
        CHECK_ELEMENTS(y, tabulate<i64>(y.size(), [=](std::size_t i) {
                           return i < 3 * columns ? i : i % columns * 1000;
                       }));
        CHECK_REFUSED(blocks::choose(stream(),
                                     tensor(which, {1, 2, 1}),
                                     tensor(a, {1, 1, 1}),
                                     tensor(b, {1, 1, 1}),
                                     tensor(y, {2, 3, columns})),
                      invalid_argument,
                      "the sides are 2 and 3");
    }
}

TEST_CASE("transpose, gather and scatter_add apply their fn") {
    const auto x = upload<u8>({1, 2, 3, 4, 5, 6});
    const auto picks = upload<i16>({5, 0, -1, 0, 2, 6});
    auto y = filled<f32>(6);
    blocks::transpose_doubled(stream(), tensor(x, {2, 3}), tensor(y, {3, 2}));
    CHECK_ELEMENTS(y, {2, 8, 4, 10, 6, 12});
    blocks::gather_doubled(stream(), tensor(x, {6}), 0, tensor(picks, {6}), tensor(y, {6}));
    CHECK_ELEMENTS(y, {12, 2, 0, 2, 6, 0});
    blocks::scatter_doubled(stream(), tensor(x, {6}), 0, tensor(picks, {6}), tensor(y, {6}));
    CHECK_ELEMENTS(y, {24, 2, 10, 2, 6, 2});
}

TEST_CASE("compaction by a predicate, and a histogram by a fn") {
    const auto x = upload<i32>({5, -4, 9, 2, 7, 3, 1});
    auto kept = filled<i32>(4);
    auto count = filled<u64>(1);
    blocks::above(stream(), tensor(x, {7}), tensor(kept, {4}), count, 4);
    CHECK_ELEMENTS(kept, {5, 9, 7, 0});
    CHECK_ELEMENTS(count, {3});
    auto counts = filled<u32>(3, 9);
    blocks::by_residue(stream(), tensor(x, {7}), counts);
    CHECK_ELEMENTS(counts, {2, 2, 2});
}

TEST_CASE("sorts by value, and by a key of one byte") {
    auto floats = upload<f32>({2, -1, 0.5F, -8, 0});
    blocks::sort_floats(stream(), tensor(floats, {5}), tensor(floats, {5}));
    CHECK_ELEMENTS(floats, {-8, -1, 0, 0.5F, 2});
    auto expected = tabulate<u32>(10'000, scrambled);
    auto x = upload(expected);
    blocks::sort_by_last_digit(stream(), tensor(x, {x.size()}), tensor(x, {x.size()}));
    std::ranges::stable_sort(expected, {}, [](u32 value) { return value % 10; });
    CHECK_ELEMENTS(x, expected);
}

TEST_CASE("random numbers of a user's distribution") {
    auto dice = filled<u8>(4);
    blocks::dice(stream(), tensor(dice, {4}), 0, 0, 0);
    // From the published words for a key and a counter of 0.
    CHECK_ELEMENTS(dice, {3, 6, 5, 4});
}

TEST_CASE("a block works in place only on the very same elements, and no output overlaps itself") {
    const std::vector<f32> before = test::counting<f32>(16);
    auto buffer = upload(before);
    auto other = filled<f32>(16);
    const auto a = tensor(buffer, {4, 4});
    CHECK_REFUSED(blocks::add(stream(), a, a.permuted({1, 0}), a), invalid_argument, "in the same order");
    CHECK_REFUSED(blocks::add(stream(), a, a.slice(0, 0, 1), a), invalid_argument, "overlaps input1");
    CHECK_REFUSED(blocks::shares(stream(), a.permuted({1, 0}), a, other.view(0, 4)),
                  invalid_argument,
                  "in the same order");
    CHECK_REFUSED(blocks::add(stream(), a, a, tensor(other, {4, 4}, {2, 1})), invalid_argument, "its elements overlap");
    CHECK_REFUSED(blocks::sort_floats(stream(), tensor(other, {16}), tensor(buffer, {16}, {0})),
                  invalid_argument,
                  "its elements overlap");
    CHECK_ELEMENTS(buffer, before);
    blocks::add(stream(), a.permuted({1, 0}), a.permuted({1, 0}), a.permuted({1, 0}));
    CHECK_ELEMENTS(buffer, tabulate<f32>(16, [](std::size_t i) { return 2 * i; }));
}

TEST_CASE("the sort block puts every NaN last") {
    const f32 nan = std::numeric_limits<f32>::quiet_NaN();
    auto x = upload<f32>({-nan, 3, nan, -1});
    blocks::sort_floats(stream(), tensor(x, {4}), tensor(x, {4}));
    CHECK_ELEMENTS(x.view(0, 2).download(), {-1, 3});
}
