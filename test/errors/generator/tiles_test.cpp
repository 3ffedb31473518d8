// Mistakes with tiles that only the generator can see.
#include <cubex/tiles.hpp>

#include "errors/generator/outcome.hpp"

namespace generator_errors {
namespace {

using namespace cubex::tiles;

TEST_CASE("a tile that is too large for the registers") {
    if (!WITH_GPU) SKIP("this generator has no target for a GPU");
    constexpr auto k = kernel([](OutTensor<"m", f32, 2> m) {
        Let<"whole", Tile<f32, 1024, 1024>> whole;
        return block(whole = load<1024, 1024>(m, 0_c, 0_c), store(whole - row_max(whole), m, 0_c, 0_c));
    });
    check_refused(run({launcher("huge", k)}), {"whole", "1024"});
}

TEST_CASE("a tile where units may part") {
    constexpr auto k = kernel(cube<64>, [](X x, Y y) {
        Let<"part", Tile<f32, 1, 64>> part;
        return if_(unit_pos < 5_c, block(part = load<64>(x, 0_c), store(part, y, 0_c)));
    });
    check_refused(run({launcher("parted", k)}),
                  {"the whole cube works on part", "not every unit is known to reach it"});
}

TEST_CASE("a tile whose coordinate differs between units") {
    constexpr auto k = kernel(cube<64>, [](X x, Y y) { return store(load<64>(x, unit_pos), y, 0_c); });
    check_refused(run({launcher("each", k)}), {"its units are not known to agree"});
}

TEST_CASE("a unit's position among tiles, where the cube is not fixed") {
    constexpr auto k = kernel([](X x, Y y) { return block(store(load<64>(x, 0_c), y, 0_c), y[unit_pos] = 0_c); });
    check_refused(run({launcher("loose", k)}), {"cannot use unit_pos", "fix its cube"});
}

TEST_CASE("a schedule whose units are not the cube's") {
    constexpr auto k =
        kernel(schedule<Schedule{.units = 128}>, cube<64>, [](X x, Y y) { return store(load<64>(x, 0_c), y, 0_c); });
    check_refused(run({launcher("clash", k)}), {"its cube has 64 units, and its schedule asks for 128"});
}

TEST_CASE("a fn of elements with an effect") {
    constexpr auto k = kernel([](X x, Y y) {
        auto noting = fn([=](auto value) { return block(y[0_c] = value, value); });
        return store(noting(load<64>(x, 0_c)), y, 0_c);
    });
    check_refused(run({launcher("noting", k)}), {"is applied to each element of a tile, and so cannot have an effect"});
}

TEST_CASE("a join that reads a buffer which may change") {
    constexpr auto k = kernel([](X x, Y y) {
        auto join = fn([=](auto a, auto b) { return a + b + y[0_c]; });
        return store(row_scan(load<64>(x, 0_c), join), y, 0_c);
    });
    check_refused(run({launcher("joining", k)}), {"cannot read that buffer, which may change"});
}

TEST_CASE("a schedule that asks for tensor cores, with no product for them") {
    constexpr auto k =
        kernel(schedule<Schedule{.tensor_cores = true}>, [](X x, Y y) { return store(load<64>(x, 0_c), y, 0_c); });
    check_refused(run({launcher("idle", k)}), {"asks for tensor cores, and there are none"});
}

TEST_CASE("a schedule that asks only for forms that the kernel cannot have") {
    if (!WITH_GPU) SKIP("this generator has no target for a GPU");
    constexpr auto k =
        kernel(schedule<Schedule{.forms = Forms::tt}>, [](X x, Y y) { return store(load<64>(x, 0_c), y, 0_c); });
    check_refused(run({launcher("turned", k)}), {"only for forms with a column-major tensor"});
}

}  // namespace
}  // namespace generator_errors
