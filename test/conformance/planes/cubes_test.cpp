#include <catch2/catch_template_test_macros.hpp>
#include <numeric>

#include "cubes.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;

namespace {

template <class T> std::vector<T> results_of(const std::vector<T>& x, std::size_t units) {
    std::vector<T> table(6 * x.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
        const std::span cube = std::span(x).subspan(i / units * units, units);
        const auto sum = [&](std::size_t count) { return std::reduce(cube.data(), cube.data() + count); };
        T product = 1;
        for (std::size_t u = 2; u < units; u += 100) product *= cube[u];
        const T column[] =
            {sum(units), std::ranges::min(cube), std::ranges::max(cube), sum(i % units + 1), sum(i % units), product};
        for (std::size_t row = 0; row < 6; ++row) table[row * x.size() + i] = column[row];
    }
    return table;
}

}  // namespace

TEST_CASE("cube_sum is the same at every plane size") {
    for (const std::size_t units : {48U, 256U}) {
        const auto x = test::counting<float>(units, 1);
        auto y = test::filled<float>(6 * units);
        (units == 48 ? cubes::in_48 : cubes::in_256)(test::stream(), CubeCount(1), test::upload(x), y);
        CHECK(y.download()[0] == (units == 48 ? 1176 : 32896));
        CHECK_ELEMENTS(y, results_of(x, units));
    }
}

TEMPLATE_TEST_CASE("cube_sum and its kin give every unit the result", "", i32, float, i64) {
    for (const CubeDim dim : {CubeDim(1), CubeDim(35), CubeDim{7, 5, 6}}) {
        const std::size_t units = dim.x * dim.y * dim.z;
        CAPTURE(units);
        const auto x = test::tabulate<TestType>(3 * units, [](auto i) { return static_cast<int>(i * 37 % 101) - 40; });
        auto y = test::filled<TestType>(6 * x.size());
        // Stacked along z, each cube has one run of absolute_pos.
        cubes::numbers(test::stream(), {1, 1, 3}, dim, test::upload(x), y);
        CHECK_ELEMENTS(y, results_of(x, units));
    }
}

TEST_CASE("a reduce and a scan keep the order of a join that does not commute") {
    for (const std::size_t units : {1U, 3U, 48U, 129U, test::device().properties().max_cube_units}) {
        CAPTURE(units);
        const auto x = test::tabulate<u32>(2 * units, [](auto i) { return i * i * 2 + 3; });
        std::vector<u32> prefixes{1, 0};
        for (std::size_t i = 0; i < x.size(); i += 2)
            prefixes.insert(prefixes.end(), {prefixes[i] * x[i], prefixes[i + 1] * x[i] + x[i + 1]});
        auto wanted = test::tabulate<u32>(x.size(), [&](auto i) { return prefixes[x.size() + i % 2]; });
        wanted.insert(wanted.end(), prefixes.begin() + 2, prefixes.end());
        wanted.insert(wanted.end(), prefixes.begin(), prefixes.end() - 2);

        auto y = test::filled<u32>(wanted.size());
        cubes::maps(test::stream(), CubeCount(1), CubeDim(units), test::upload(x), y);
        CHECK_ELEMENTS(y, wanted);
    }
}

TEST_CASE("cube_sum may stand in a loop") {
    auto wanted = test::counting<u32>(80);
    auto x = test::upload(wanted);
    cubes::repeated(test::stream(), CubeCount(1), 50, x);
    for (int turn = 0; turn < 50; ++turn) {
        const u32 sum = std::reduce(wanted.begin(), wanted.end());
        for (u32& value : wanted) value += sum;
    }
    CHECK_ELEMENTS(x, wanted);
}

TEST_CASE("cube_sum accumulates f16 in f32") {
    const auto x = test::tabulate<f16>(256, [](auto i) { return i < 127 ? 60000.0F : i < 254 ? -60000.0F : 8.0F; });
    auto y = test::device().allocate<f16>(256);
    cubes::halves(test::stream(), CubeCount(1), test::upload(x), y);
    CHECK_ELEMENTS(y, std::vector(256, f16(16.0F)));
}
