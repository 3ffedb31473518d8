#include "grids.cubex.hpp"
#include "runtime/refusal.hpp"
#include "support/sequences.hpp"

using namespace cubex;

TEST_CASE("sync_grid orders all cubes, also in a graph, and a grid that could not run at once is refused") {
    if (!test::device().properties().features.grid_barrier) SKIP("this device has no grid barrier");
    const u32 most = 2 * test::device().properties().cores;
    for (const u32 cubes : {1U, 3U, most}) {
        auto expected = test::tabulate<u32>(std::size_t{cubes} * 40, [](std::size_t i) { return i * i; });
        auto y = test::upload(expected);
        const auto run = [&](const Stream& stream) { grids::pass_round(stream, CubeCount(cubes), y, 3); };
        const Graph graph = test::device().record(run);
        run(test::stream());
        test::stream().replay(graph);
        test::stream().replay(graph);
        for (int round = 0; round < 9; ++round) {
            expected = test::tabulate<u32>(y.size(),
                                           [&](std::size_t i) { return expected[i] + expected[(i + 41) % y.size()]; });
        }
        CHECK_ELEMENTS(y, expected);
    }
    auto y = test::filled<u32>(1);
    CHECK_REFUSED(grids::pass_round(test::stream(), CubeCount(most + 1), y, 1), no_variant, "must run at once");
}

TEST_CASE("launches that start early still see all that the earlier ones wrote, and overwrite nothing too soon") {
    const bool is_gpu = test::device().properties().is_gpu;
    const std::size_t pairs = is_gpu ? 100 : 2;
    for (const std::size_t count : {std::size_t{70}, std::size_t{is_gpu ? 50'000U : 900U}}) {
        auto x = test::upload(test::tabulate<u16>(count, [](std::size_t i) { return i; }));
        auto y = test::filled<u16>(count);
        const auto run = [&](const Stream& stream) {
            for (std::size_t i = 0; i < pairs; ++i) {
                grids::mirror(stream, x, y);
                grids::mirror(stream, y, x);
            }
        };
        run(test::stream());
        test::stream().replay(test::device().record(run));
        CHECK_ELEMENTS(x, test::tabulate<u16>(count, [&](std::size_t i) { return i + 4 * pairs; }));
    }
}
