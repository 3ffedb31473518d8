#include <cstdio>
#include <sstream>

#include "messages.cubex.hpp"
#include "runtime/refusal.hpp"
#include "support/sequences.hpp"
#include "support/system.hpp"

using namespace cubex;

namespace {

// The lines that reach standard output when the stream is next waited for.
std::vector<std::string> printed() {
    std::istringstream text(test::captured(stdout, [] { test::stream().synchronize(); }));
    std::vector<std::string> lines;
    for (std::string line; std::getline(text, line);) lines.push_back(line + '\n');
    return lines;
}

}  // namespace

TEST_CASE("print_ shows every type, in a unit's own order") {
    messages::show(test::stream(), test::upload(std::vector{-3}));
    CHECK(printed() == std::vector<std::string>{"no values, and {braces}\n",
                                                "-3 253 -3298534883328 18446744073709551613 true\n",
                                                "-1.5 -0.75 -0.375 [-3, 7]\n"});
    CHECK(printed().empty());
}

TEST_CASE("print_ shows records, and takes std::format's formats") {
    messages::formats(test::stream(), test::upload(std::vector{-3}));
    CHECK(printed() == std::vector<std::string>{"({place: [0.5, 2], codes: [7, 8]}, -3) (-0.4, 1.0)\n",
                                                "   -3|-3   |**-3**|+0003|-0x3|0b00000101|FD|true  |\n",
                                                "   -0.38|-0000.38|-3.75e-01|-3.75E-10| 0.375|   inf|-1.8p-2\n"});
}

TEST_CASE("each unit that prints gives one whole line") {
    messages::roll_call(test::stream(), 900);
    const auto wanted =
        test::tabulate<std::string>(600, [](auto i) { return "unit " + std::to_string(i / 2 * 3 + i % 2 * 2) + '\n'; });
    CHECK(std::ranges::is_permutation(printed(), wanted));
}

TEST_CASE("a full log drops prints, says so, and is then usable") {
    messages::roll_call(test::stream(), 900'000);
    const std::vector<std::string> lines = printed();
    REQUIRE(lines.size() > 500'000);
    CHECK(lines.back().find("the log was full") != std::string::npos);
    messages::roll_call(test::stream(), 1);
    CHECK(printed() == std::vector<std::string>{"unit 0\n"});
}

TEST_CASE("a failed assert_ throws at the next wait, and its unit carries on") {
    auto x = test::upload(std::vector{1, 0, 2});
    messages::positive(test::stream(), x);
    CHECK_REFUSED(test::stream().synchronize(), kernel_failed, "x[1] is 0");
    messages::positive(test::stream(), x);
    CHECK_ELEMENTS(x, {3, 2, 4});
}

TEST_CASE("report_bounds names the kernel, the memory, the index and the length") {
    const auto matrix = test::upload(test::counting<u32>(6, 1));
    auto y = test::filled<u32>(6, 9);
    const auto reach = [&](const std::vector<i32>& at) {
        messages::reach(test::stream(), test::upload(at), tensor(matrix, {2, 3}), y.view(0, 4));
        test::stream().synchronize();
    };
    CHECK_REFUSED(reach({3, 0, 0, 0, 0}), kernel_failed, "reach");
    CHECK_REFUSED(reach({3, 0, 0, 0, 0}),
                  kernel_failed,
                  "index 3 is out of bounds for a local array, whose length is 3");
    CHECK_REFUSED(reach({0, 0, 3, 0, 0}),
                  kernel_failed,
                  "index 3 is out of bounds for axis 1 of matrix, whose length is 3");
    CHECK_REFUSED(reach({0, 0, 0, 4, 0}), kernel_failed, "index 4 is out of bounds for y, whose length is 4");
    CHECK_REFUSED(reach({0, 0, 0, 0, -2}),
                  kernel_failed,
                  "index -2 is out of bounds for a slice of y, whose length is 2");
    reach({2, 1, 2, 3, 50});
    CHECK_ELEMENTS(y, {0, 9, 9, 6, 9, 9});
}
