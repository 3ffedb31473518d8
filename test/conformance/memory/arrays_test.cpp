#include <catch2/catch_template_test_macros.hpp>

#include "arrays.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;

namespace {

// What `sum_through` gives a unit in a cube of 64.
std::size_t share(std::size_t length, std::size_t seed, std::size_t unit) {
    std::size_t total = 0;
    for (std::size_t i = unit; i < length; i += 64) total += seed + length - 1 - i;
    return total;
}

}  // namespace

TEST_CASE("each unit has its own local array, checked on each axis") {
    auto y = test::filled<u32>(300);
    arrays::own_grid(test::stream(), y);
    CHECK_ELEMENTS(y, test::tabulate<u32>(300, [](auto i) {
                       return i % 4 < 3 && i % 5 < 4 ? i * 100 + i % 4 * 4 + i % 5 : 0;
                   }));
}

TEMPLATE_TEST_CASE("each cube has its own shared array", "", u8, i16, float, double) {
    auto x = test::upload(test::counting<TestType>(240));
    arrays::transpose(test::stream(), CubeCount(5), x);
    CHECK_ELEMENTS(x, test::tabulate<TestType>(240, [](auto i) { return i / 48 * 48 + i % 6 * 8 + i % 48 / 6; }));
}

TEST_CASE("shared arrays of any size and alignment lie side by side") {
    auto y = test::filled<u64>(3);
    arrays::side_by_side(test::stream(), CubeCount(1), y);
    CHECK_ELEMENTS(y, {(3ULL << 40) + 203, (2ULL << 40) + 102, (1ULL << 40) + 11});
}

TEST_CASE("shared arrays of disjoint scopes reuse storage, in a loop too") {
    auto y = test::filled<u32>(64);
    arrays::reuse(test::stream(), CubeCount(1), 3, y);
    const auto wanted = [](std::size_t unit) {
        return 3 * (share(6144, 1, unit) + share(6144, 2, unit) + share(3072, 3, unit));
    };
    CHECK_ELEMENTS(y, test::tabulate<u32>(64, wanted));
}

TEST_CASE("a shared array that a loop reads keeps its storage for the whole loop") {
    auto y = test::filled<u32>(64);
    arrays::outlives(test::stream(), CubeCount(1), y);
    CHECK_ELEMENTS(y, test::tabulate<u32>(64, [](auto unit) {
                       return 2 * (63 - unit) + share(4096, 0, unit) + share(4096, 1, unit);
                   }));
}

TEST_CASE("CUDA has shared arrays past 48 KiB") {
    const Backend backend = test::device().backend();
    if (backend != Backend::cuda && (backend != Backend::sim || std::getenv("CUBEX_SIM_TARGET") != nullptr))
        SKIP("this kernel is exported only for CUDA");
    auto y = test::filled<u32>(64);
    arrays::large(test::stream(), CubeCount(1), y);
    CHECK_ELEMENTS(y, test::tabulate<u32>(64, [](auto unit) { return share(15360, 0, unit); }));
}

TEST_CASE("a table is indexed at run time, and checked") {
    auto y = test::filled<double>(16, 9);
    arrays::tables(test::stream(), test::upload<i32>({0, 1, 2, -1}), y);
    CHECK_ELEMENTS(y, {-128, -0.5, 0x1p40, 1, 5, 1.5, 3, 0, 127, 4, 0, 1, 0, 0, 0, 0});
}

TEST_CASE("long arrays and tables are checked, however far the index") {
    for (const u32 index : {299U, 300U, 1U << 29, ~0U}) {
        auto y = test::filled<u32>(8, 9);
        arrays::long_arrays(test::stream(), CubeCount(1), index, y);
        CHECK_ELEMENTS(y, std::vector<u32>(8, index == 299 ? 299 * 300 : 0));
    }
}

TEST_CASE("sync_cube may stand under a condition that the whole cube agrees on") {
    auto x = test::upload(test::counting<u32>(160));
    arrays::some_cubes(test::stream(), CubeCount(4), x);
    CHECK_ELEMENTS(x, test::tabulate<u32>(160, [](auto i) { return i / 40 % 2 == 0 ? i / 40 * 40 + 39 - i % 40 : i; }));
}
