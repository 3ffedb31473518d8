#include "gates.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;

TEST_CASE("break_unless leaves a loop of steps at the turn that the device chooses") {
    for (const u32 goal : {1U, 7U, 64U, 65U, 130U}) {
        auto counts = test::filled<u32>(4);
        const auto launches = launches_of([&] { gates::until(test::stream(), counts, goal, 4'000'000'000); });
        CHECK_ELEMENTS(counts, {goal, goal - 1, goal - 1, 1});
        CHECK(launches.size() <= std::size_t{4} * (goal + 64));
    }
}

TEST_CASE("such a loop ends at its greatest count") {
    for (const u32 most : {0U, 3U, 70U}) {
        auto counts = test::filled<u32>(4);
        gates::until(test::stream(), counts, 100, most);
        CHECK_ELEMENTS(counts, {most, most, most, 1});
    }
}

TEST_CASE("in a graph, each replay of such a loop takes its own number of turns") {
    auto counts = test::filled<u32>(4);
    const Graph graph =
        test::device().record([&](const Stream& recording) { gates::until(recording, counts, 70, 80); });
    test::stream().replay(graph);
    CHECK_ELEMENTS(counts, {70, 69, 69, 1});
    test::stream().replay(graph);
    CHECK_ELEMENTS(counts, {71, 69, 69, 2});
}

TEST_CASE("such loops nest, also through other steps") {
    auto counts = test::filled<u32>(5);
    auto going = test::filled<u32>(1, 1);
    gates::nested(test::stream(), counts, going);
    CHECK_ELEMENTS(counts, {2, 8, 4, 4, 4});
    gates::nested(test::stream(), counts, going);
    gates::nested(test::stream(), counts, going.view(0, 0));
    CHECK_ELEMENTS(counts, {2, 8, 4, 4, 4});
}
