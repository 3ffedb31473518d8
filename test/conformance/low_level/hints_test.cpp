#include <catch2/catch_template_test_macros.hpp>

#include "hints.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;

TEMPLATE_TEST_CASE("a cache hint changes no result, no order and no bounds check", "", u8, i16, i32, f32, i64, f64) {
    const auto x = test::upload(test::counting<TestType>(400, -150));
    auto y = test::filled<TestType>(408, 1);
    hints::scalars(test::stream(), x, y.view(0, 404));
    hints::lines(test::stream(), x, y.view(0, 404));
    CHECK_ELEMENTS(y, test::tabulate<TestType>(408, [](std::size_t i) {
                       return i < 400 ? 1 + 12 * (static_cast<i64>(i) - 150) : 1;
                   }));
}
