#include "sizes.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;
using test::filled, test::stream;

TEST_CASE("tables of the most elements") {
    auto y = filled<f64>(8, -1);
    sizes::look_up(stream(), test::upload<u32>({0, 19, 16'383, 16'384}), y);
    CHECK_ELEMENTS(y, {0, 0, -123, 133, -7, 114'681, 0, 0});
}

TEST_CASE("a local array of the most bytes") {
    // On lavapipe, more than are given room at once.
    const std::size_t cubes = test::device().backend() == Backend::vulkan ? 130 : 2;
    auto y = filled<u32>(cubes * 8);
    sizes::largest_local(stream(), CubeCount(cubes, 2), 8000, y);
    CHECK_ELEMENTS(y, test::tabulate<u32>(y.size(), [&](std::size_t i) { return 8000 * (i % 4 + 1) + i; }));
}

TEST_CASE("the longest local array that is left to a Vulkan driver") {
    auto y = filled<u32>(8);
    sizes::long_local(stream(), CubeCount(2), 500, y);
    CHECK_ELEMENTS(y, test::tabulate<u32>(y.size(), [&](std::size_t i) { return 500 * (i % 4 + 1) + i; }));
}

TEST_CASE("many local arrays, which are long only together") {
    auto y = filled<u32>(8);
    sizes::many_locals(stream(), CubeCount(2), 99, y);
    CHECK_ELEMENTS(y, {5, 10, 15, 20, 25, 30, 35, 40});
}

TEST_CASE("what holds on the host alone drops no bounds check") {
    auto y = filled<u32>(1, 9);
    sizes::by_host_fact(stream(), 1U << 31, y);
    CHECK_ELEMENTS(y, {0});
    sizes::by_host_fact(stream(), 9, y);
    CHECK_ELEMENTS(y, {8});
}

TEST_CASE("a signed test that is spelled with no sign decides no unsigned one") {
    auto y = filled<u32>(16);
    sizes::by_moved_sign(stream(), test::upload<u32>({3, 9, 0xFFFF'FFFF, 0x8000'0000}), y);
    const u32 each[] = {4, 200, 100, 100};
    CHECK_ELEMENTS(y, test::tabulate<u32>(16, [&](std::size_t i) { return each[i / 4]; }));
}
