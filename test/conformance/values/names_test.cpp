#include <cmath>

#include "names.cubex.hpp"
#include "runtime/refusal.hpp"
#include "support/sequences.hpp"

using namespace cubex;

TEST_CASE("a softmax in the flat form") {
    constexpr std::size_t columns = 700;
    const auto values = test::tabulate<f32>(2 * columns, [](auto i) { return static_cast<f32>(i % 19) + 100; });
    const auto x = test::upload(values);
    auto y = test::filled<f32>(values.size(), 0);
    names::softmax(test::stream(), tensor(x, {2, columns}), tensor(y, {2, columns}));
    const std::vector<f32> found = y.download();
    double worst = 0;
    for (std::size_t row = 0; row < values.size(); row += columns) {
        double total = 0;
        for (std::size_t i = row; i < row + columns; ++i) total += std::exp(double{values[i]});
        for (std::size_t i = row; i < row + columns; ++i)
            worst = std::max(worst, std::abs(found[i] * total / std::exp(double{values[i]}) - 1));
    }
    CHECK(worst < 1e-5);
}

TEST_CASE("a Let keeps the value that it was given, and may be defined again in another block") {
    auto y = test::upload(std::vector{5, 6, 0, 0, 0, 0, 0});
    names::loops(test::stream(), y);
    CHECK_ELEMENTS(y, {6, 5, 16, 35, 27, -3, 1});
}

TEST_CASE("a named shared array, and two named extents") {
    const auto x = test::upload(test::counting<u32>(30, 0));
    auto y = test::filled<u32>(30, 99);
    names::transpose(test::stream(), tensor(x, {5, 6}), tensor(y, {6, 5}));
    CHECK(y.download() == test::tabulate<u32>(30, [](auto i) { return i % 5 * 6 + i / 5; }));
}

TEST_CASE("the lines of an array of two axes are taken by one index, or by row and column") {
    auto y = test::filled<u32>(32, 99);
    names::wide_rows(test::stream(), test::upload(test::counting<u32>(24, 0)), y);
    const auto expected = [](auto i) { return 23 + (i < 24 ? i / 4 % 3 * 8 + i / 12 * 4 + i % 4 : 0); };
    CHECK(y.download() == test::tabulate<u32>(32, expected));
}

TEST_CASE("names of slices and of the parts of a tuple") {
    auto y = test::filled<u32>(5, 99);
    names::parts(test::stream(), test::upload(std::vector<u32>{1, 23, 5, 8}), y);
    CHECK_ELEMENTS(y, {4, 3, 13, 0, 23});
}

TEST_CASE("equal strings in a helper, a fn and their caller are different names") {
    auto y = test::filled<u32>(7, 0);
    names::strangers(test::stream(), y);
    CHECK_ELEMENTS(y, {10, 24, 21, 20, 4, 5, 40});
}

TEST_CASE("named scratch") {
    auto y = test::filled<u32>(3, 0);
    names::add_two(test::stream(), test::upload(std::vector<u32>{1, 2, 3}), y);
    CHECK_ELEMENTS(y, {3, 4, 5});
}

TEST_CASE("assert_ and report_bounds speak in the user's names, and say where they are declared") {
    auto y = test::filled<u32>(1, 0);
    const auto stray = [&](u32 slot) {
        names::strays(test::stream(), test::upload(std::vector{slot}), y);
        test::stream().synchronize();
    };
    CHECK_REFUSED(stray(7), kernel_failed, "assertion failed: slot != 7\n      names: slot (names_kernels.cpp:");
    CHECK_REFUSED(stray(3),
        kernel_failed,
        "index 3 is out of bounds for bins, whose length is 3, in\n    bins[slot] = 1\n      names: bins "
        "(names_kernels.cpp:");
}
