#include "steps.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;

TEST_CASE("in steps, a tensor of one axis also takes a buffer, scratch or a slice") {
    const auto x = test::upload(test::counting<u32>(9, 1));
    auto y = test::filled<u32>(5);
    steps::reverse_twice(test::stream(), tensor(x, {5}, {2}), y);
    CHECK_ELEMENTS(y, {1, 7, 9, 7, 9});
}

TEST_CASE("launches share their code only if their kernels are the same") {
    auto y = test::filled<u32>(2);
    steps::add_tables(test::stream(), y);
    CHECK_ELEMENTS(y, {12, 24});
}

TEST_CASE("steps take large arguments if each of their launches can") {
    auto y = test::filled<u64>(2);
    for (const auto launcher : {steps::either_width, steps::narrow_first}) {
        launcher(test::stream(), 5, y);
        CHECK_ELEMENTS(y, {32, 5});
        launcher(test::stream(), u64{5} << 32, y);
        CHECK_ELEMENTS(y, {64, u64{5} << 32});
    }
}
