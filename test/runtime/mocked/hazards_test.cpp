// Which commands of a graph may overlap.
#include <random>

#include "common/streams/hazards.hpp"
#include "runtime/mocked/fake.hpp"

using namespace test;

TEST_CASE("a command joins a run unless it conflicts with one there") {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
    Hazards hazards;
    std::vector<Touch> run;
    for (int command = 0; command < 5000; ++command) {
        std::vector<Touch> touches(1 + random() % 3);
        for (Touch& touch : touches) {
            const u64 first = random() % 400;
            touch = {first, first + 1 + random() % 30, random() % 8 == 0};
        }
        const bool conflicts = std::ranges::any_of(touches, [&](const Touch& a) {
            return std::ranges::any_of(run, [&](const Touch& b) {
                return (a.writes || b.writes) && a.first < b.end && b.first < a.end;
            });
        });
        REQUIRE(hazards.admit(touches) == (command != 0 && !conflicts));
        if (conflicts) run.clear();
        run.insert(run.end(), touches.begin(), touches.end());
    }
}

TEST_CASE_METHOD(Fake, "launches overlap unless they share a word, a listed buffer, or room for lists or locals") {
    Buffer<u16> x = device.allocate<u16>(8);
    const auto overlaps =
        [&](const Variant& variant, std::initializer_list<Argument> first, std::initializer_list<Argument> second) {
            device.stream().replay(device.record([&](const Stream& recording) {
                launch(recording, {"k", {&variant, 1}}, first);
                launch(recording, {"k", {&variant, 1}}, second);
            }));
            return last().overlaps;
        };
    const auto part = [&](std::size_t first, std::size_t count) { return argument(x.view(first, count)); };

    const Parameter output[] = {{"y", Kind::out, 1, 2}};
    CHECK(overlaps(variant("k", output), {part(0, 2)}, {part(2, 2)}));
    CHECK_FALSE(overlaps(variant("k", output), {part(0, 3)}, {part(3, 1)}));

    const Parameter list[] = {{"ys", Kind::out, 1, 2, false, true}};
    const Argument items[] = {part(0, 2), part(4, 2), part(6, 2)};
    const auto listed = [&](std::size_t first, u64 count) {
        return Argument{.items = &items[first], .item_count = count};
    };
    CHECK(overlaps(variant("k", list), {listed(0, 2)}, {listed(2, 1)}));
    CHECK_FALSE(overlaps(variant("k", list), {listed(0, 2)}, {listed(1, 2)}));
    Variant with_table = variant("k", list);
    with_table.has_lists = true;
    CHECK_FALSE(overlaps(with_table, {listed(0, 2)}, {listed(2, 1)}));

    Image images[] = {cubin(80)};
    images[0].local_bytes = 16;
    CHECK_FALSE(overlaps(variant("k", output, images), {part(0, 2)}, {part(2, 2)}));
}
