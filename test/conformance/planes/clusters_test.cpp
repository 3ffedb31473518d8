#include "clusters.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;

namespace {

// The size of a cluster that asks for `wanted`.
u32 cluster_of(u32 wanted) {
    auto y = test::filled<u32>(3);
    clusters::positions(test::stream(), CubeCount(3), y);
    return y.download()[0] == 30 ? wanted : 1;
}

}  // namespace

TEST_CASE("an H100 and the simulator have clusters") {
    const bool simulates_any = test::device().backend() == Backend::sim && std::getenv("CUBEX_SIM_TARGET") == nullptr;
    if (!simulates_any && test::device().properties().architecture != "sm_90") SKIP("this device need not have them");
    CHECK(cluster_of(2) == 2);
}

TEST_CASE("a cluster is neighbours along x, and a count that is not whole clusters takes another variant") {
    const u32 size = cluster_of(3);
    auto y = test::filled<u32>(12);
    clusters::positions(test::stream(), CubeCount(6, 2), y);
    CHECK_ELEMENTS(y, test::tabulate<u32>(12, [=](std::size_t i) { return 10 * std::size_t{size} + i % size; }));
    clusters::positions(test::stream(), CubeCount(4, 3), y);
    CHECK_ELEMENTS(y, std::vector<u32>(12, 10));
}

TEST_CASE("cubes read and write each other's shared arrays, and one that does not exist is empty") {
    const std::size_t size = cluster_of(4);
    auto y = test::filled<u32>(std::size_t{8} * 40);
    clusters::exchange(test::stream(),
                       test::upload(test::tabulate<u32>(40, [](std::size_t unit) { return unit % 6; })),
                       y);
    CHECK_ELEMENTS(y, test::tabulate<u32>(y.size(), [=](std::size_t i) {
                       const std::size_t first = i / 40 / size * size;
                       const std::size_t owner = i % 40 % 6;
                       return (owner < size ? (first + owner) * 40 + 40 - i % 40 : 0) +
                              1000 * (first + (i / 40 + size - 1) % size);
                   }));
}

TEST_CASE("atomics reach another cube's shared array") {
    const std::size_t size = cluster_of(8);
    auto y = test::filled<u32>(16);
    clusters::tally(test::stream(), CubeCount(16), y);
    CHECK_ELEMENTS(y, test::tabulate<u32>(16, [=](std::size_t i) {
                       return i % size != 0 ? 0 : 64 * (i * size + size * (size - 1) / 2);
                   }));
}
