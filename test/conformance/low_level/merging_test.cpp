#include "merging.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;
using test::filled, test::stream, test::tabulate, test::upload;

namespace {

// `y` is a line longer than `x`, and the kernel also writes a line past it.
template <class T> void check_reversal(std::size_t lanes) {
    const auto x = test::counting<T>(5 * lanes, 1);
    auto y = filled<T>(7 * lanes, 99);
    merging::reverse_lanes(stream(), upload(x), y.view(0, 6 * lanes));
    CHECK_ELEMENTS(y, tabulate<T>(y.size(), [&](std::size_t i) {
                       return i < x.size() ? x[i ^ (lanes - 1)] : static_cast<T>(i < 6 * lanes ? 0 : 99);
                   }));
}

}  // namespace

TEST_CASE("lanes that move one at a time keep their places and their bounds") {
    check_reversal<u8>(16);
    check_reversal<i8>(2);
    check_reversal<i16>(4);
    check_reversal<f32>(8);
    check_reversal<f64>(2);
}

TEST_CASE("the members of an aligned struct keep their values") {
    auto y = filled<Record>(3, {9, 9, 9, 9, true});
    merging::records(stream(), upload<Record>({{0.1, -2.5, -300, 200, true}, {-1e300, 7, 1, 0, false}}), y);
    CHECK(y.download() ==
          std::vector<Record>{{0.1, -2.5, -301, 200, true}, {-1e300, 7, 0, 0, false}, {0, 0, -1, 0, false}});
}

TEST_CASE("a lane is read after the store before it, through an input in place too") {
    auto y = upload<u32>({1, 2, 3, 4});
    merging::running_sums(stream(), upload<u32>({10, 20, 30, 40}), y);
    CHECK_ELEMENTS(y, {11, 12, 23, 34});
    merging::running_sums(stream(), y, y);
    CHECK_ELEMENTS(y, {12, 24, 47, 81});
}

TEST_CASE("no access passes another that may reach the same element") {
    auto y = filled<u32>(4);
    auto seen = filled<u32>(4);
    merging::aliased(stream(), CubeCount(1), 1, 1, y, seen);
    CHECK_ELEMENTS(seen, {10, 10, 12, 13});
    CHECK_ELEMENTS(y, {0, 0, 17, 18});
}

TEST_CASE("a named load has one value wherever it is used") {
    auto y = filled<u32>(4);
    merging::gathered(stream(), upload<u32>({1, 0, 7, 7}), upload<u32>({3, 5}), y);
    CHECK_ELEMENTS(y, {30, 7, 0, 1});
}
