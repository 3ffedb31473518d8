#include <catch2/catch_template_test_macros.hpp>

#include "matches.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;

TEMPLATE_TEST_CASE("plane_match gives the active units that have the same value", "", u8, i16, u32, i64) {
    constexpr std::size_t units = 100;
    // They differ in the lowest bit and in the highest.
    const auto x = test::tabulate<TestType>(units, [](std::size_t i) {
        return i / 2 % 2 + (u64{i % 5 / 3} << (8 * sizeof(TestType) - 1));
    });
    auto y = test::filled<u32>(4 * units);
    auto found_lanes = test::filled<u32>(units);
    matches::equals(test::stream(), CubeCount(1), test::upload(x), y, found_lanes);

    const std::vector<u32> lanes = found_lanes.download();
    std::vector<u32> expected(4 * units);
    for (std::size_t unit = 0; unit < units; ++unit) {
        for (std::size_t other = 0; other < units && unit % 3 != 2; ++other) {
            if (other % 3 != 2 && other - lanes[other] == unit - lanes[unit] && x[other] == x[unit])
                expected[4 * unit + lanes[other] / 32] |= 1U << lanes[other] % 32;
        }
    }
    CHECK_ELEMENTS(y, expected);
}
