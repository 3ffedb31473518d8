#include <catch2/catch_template_test_macros.hpp>

#include "halves.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;

TEMPLATE_TEST_CASE("atomics on 16 bits leave their neighbours alone, wherever a view begins", "", i16, u16, f16, bf16) {
    for (const std::size_t first : {0U, 1U}) {
        for (const bool shared : {false, true}) {
            CAPTURE(first, shared);
            auto all = test::filled(12, static_cast<TestType>(50));
            const View<TestType> cells = all.view(first, 9);
            shared ? halves::in_shared(test::stream(), CubeCount(1), cells)
                   : halves::in_buffer(test::stream(), CubeCount(1), cells);
            std::vector expected{90.0, 10.0, 1.0, 50.0, 7.0, 9.0, 54.0, 3.0, 50.0, 50.0, 50.0};
            expected.insert(first == 0 ? expected.end() : expected.begin(), 50);
            const std::vector<TestType> found = all.download();
            CHECK_ELEMENTS(test::tabulate<double>(12, [&](std::size_t i) { return found[i]; }), expected);
        }
    }
}

TEST_CASE("bit operations on 16 bits") {
    auto cells = test::upload<u16>({0x1001, 0xFFFE, 0x00FF});
    halves::bits(test::stream(), CubeCount(1), cells);
    CHECK_ELEMENTS(cells, {0x1FF1, 0x0002, 0xFF00});
}
