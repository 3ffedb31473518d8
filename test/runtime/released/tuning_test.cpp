// A tuning file of the first release goes on being embedded and obeyed.
#include <catch2/catch_test_macros.hpp>

#include "runtime/released/calls.hpp"

TEST_CASE("a tuning file of the first release is embedded and obeyed") {
    std::vector<std::string> variants;
    for (const cubex::LaunchRecord& launch : cubex::launches_of([] { call_each(cubex::Device::open("sim")); }))
        variants.push_back(launch.variant);
    REQUIRE(variants.size() == 4);
    CHECK(variants[0] == "numbers_1");
    CHECK(variants[1] == "together_1");
    CHECK(variants[3] == "in_turn_0_step1_1");
}
