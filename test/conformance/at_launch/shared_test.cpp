#include "runtime/refusal.hpp"
#include "shared.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;
using test::device, test::filled, test::stream, test::tabulate, test::upload;

namespace {

std::vector<f32> reversed_rows(std::size_t width) {
    return tabulate<f32>(3 * width, [=](std::size_t i) { return i / width * width + width - 1 - i % width; });
}

}  // namespace

TEST_CASE("one kernel takes shared arrays of many sizes, up to all that the device has") {
    shared::warm_up(device());
    const std::size_t most = device().properties().shared_bytes / sizeof(f32);
    for (const std::size_t width : {std::size_t{1}, std::size_t{257}, std::size_t{3001}, most, std::size_t{5}}) {
        CAPTURE(width);
        auto x = upload(test::counting<f32>(3 * width));
        shared::reverse_rows(stream(), tensor(x, {3, width}));
        CHECK_ELEMENTS(x, reversed_rows(width));
    }
}

TEST_CASE("a graph keeps the shared size of each launch") {
    auto narrow = upload(test::counting<f32>(30));
    auto wide = upload(test::counting<f32>(15'000));
    stream().replay(device().record([&](const Stream& recording) {
        shared::reverse_rows(recording, tensor(wide, {3, 5000}));
        shared::reverse_rows(recording, tensor(narrow, {3, 10}));
    }));
    CHECK_ELEMENTS(narrow, reversed_rows(10));
    CHECK_ELEMENTS(wide, reversed_rows(5000));
}

TEST_CASE("sized and fixed arrays lie apart, and each has its true bounds") {
    auto y = filled<u32>(5);
    shared::several(stream(), CubeCount(1), CubeDim(20, 2), 17, 1.5F, y);
    CHECK_ELEMENTS(y, {17, 5, 3, 40, 17 + 300 + 20'000 + 300'000});
    y = filled<u32>(5);
    shared::several(stream(), CubeCount(1), CubeDim(4), 0, 0, y);
    CHECK_ELEMENTS(y, {0, 0, 0, 4, 300});
}

TEST_CASE("a variant whose shared memory the device cannot give does not fit") {
    const std::size_t most = device().properties().shared_bytes / sizeof(u32);
    auto y = filled<u32>(1);
    shared::either(stream(), most, y);
    CHECK_ELEMENTS(y, {1});
    shared::either(stream(), most + 1, y);
    CHECK_ELEMENTS(y, {2});
    CHECK_REFUSED(shared::greedy(stream(), (std::size_t{1} << 32) + 1, y), no_variant,
        "for these arguments it needs 17179869188 bytes of shared memory, and the device has ");
    CHECK_REFUSED(shared::greedy(stream(), std::size_t{1} << 62, y), no_variant, "its shared memory overflows");
}
