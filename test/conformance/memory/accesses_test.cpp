#include <catch2/catch_template_test_macros.hpp>
#include <limits>

#include "accesses.cubex.hpp"
#include "runtime/refusal.hpp"
#include "support/sequences.hpp"

using namespace cubex;

namespace {

template <class I> using Toucher = void(const Stream&, CubeCount, View<const I>, View<u32>, View<u32>);

// Elements 4 to 7 are the memory under test. The kernel is given `margin` more on each side.
template <class I> void check_four(Toucher<I>& launch, std::size_t margin = 0) {
    constexpr I top = std::numeric_limits<I>::max();
    constexpr auto half = static_cast<I>(I{1} << (sizeof(I) * 4));
    const std::vector<I>
        indices{0, 3, 4, 5, static_cast<I>(-1), static_cast<I>(-4), top, static_cast<I>(~top + 5), half, 3};
    auto x = test::upload(test::counting<u32>(12, 1));
    auto seen = test::filled<u32>(20, 99);
    launch(test::stream(), CubeCount(1), test::upload(indices), x.view(4 - margin, 4 + 2 * margin), seen);
    CHECK_ELEMENTS(seen, {5, 15, 8, 18, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 18, 28});
    CHECK_ELEMENTS(x, {1, 2, 3, 4, 15, 6, 7, 28, 9, 10, 11, 12});
}

template <class T> std::vector<T> numbers(const std::vector<int>& values) {
    return test::tabulate<T>(values.size(), [&](auto i) { return static_cast<float>(values[i]); });
}

template <class T, int width> void check_widths() {
    const auto first = test::counting<int>(std::size_t{2} * width);
    std::vector<int> line(first.begin() + width, first.end());
    std::vector<int> wanted = line;
    line[1] = 100;
    wanted.insert(wanted.end(), line.begin(), line.end());
    wanted.insert(wanted.end(), width, 101);
    for (std::size_t lane = 0; lane < width; ++lane) wanted.push_back(lane < 2 ? 7 : line[lane] + 1);

    using Launcher = void (*)(const Stream&, CubeCount, View<const u32>, View<T>, View<T>);
    const auto check = [&](const char* kind, Launcher launch) {
        CAPTURE(kind, sizeof(T), width);
        auto x = test::upload(numbers<T>(first));
        auto seen = test::device().allocate<T>(wanted.size());
        launch(test::stream(), CubeCount(1), test::filled<u32>(3, 1), x, seen);
        CHECK_ELEMENTS(seen, numbers<T>(wanted));
    };
    check("buffer", accesses::buffer_widths);
    check("local", accesses::local_widths);
    check("shared", accesses::shared_widths);
}

}  // namespace

TEMPLATE_TEST_CASE("out of bounds, a buffer reads as zero and drops a write", "", i8, u16, i32, u32, i64, u64) {
    check_four<TestType>(accesses::in_buffer);
}

TEST_CASE("a slice is checked as a buffer is") {
    check_four<i32>(accesses::in_slice, 2);
    check_four<i32>(accesses::in_wide_buffer, 2);
}

TEMPLATE_TEST_CASE("a local array is checked as a buffer is", "", i32, i64) {
    check_four<TestType>(accesses::in_local);
}

TEMPLATE_TEST_CASE("a shared array is checked as a buffer is", "", i32, i64) {
    check_four<TestType>(accesses::in_shared);
}

TEST_CASE("the lanes of a line are checked as a buffer is") {
    check_four<i32>(accesses::in_variable);
    check_four<i32>(accesses::in_lanes, 4);
}

TEST_CASE("an atomic is checked as a plain access is") { check_four<i32>(accesses::atomically); }

// The reads leave the view, but stay within its buffer.
TEST_CASE("an unchecked access has no check, but on the simulator") {
    const auto x = test::upload(test::counting<u32>(8, 1));
    for (const auto launch : {accesses::gather, accesses::gather_marked}) {
        auto y = test::filled<u32>(3);
        const auto indices = test::upload(std::vector{3, 0, 5});
        if (test::device().backend() == Backend::sim) {
            CHECK_REFUSED(launch(test::stream(), indices, x.view(0, 4), y),
                          kernel_failed,
                          "index 5 is out of bounds for x");
        } else {
            launch(test::stream(), indices, x.view(0, 4), y);
            CHECK_ELEMENTS(y, {4, 1, 6});
        }
    }
}

TEST_CASE("a view of nothing is never read") {
    auto y = test::filled<u32>(8, 9);
    accesses::total(test::stream(), CubeCount(1), {}, y);
    CHECK_ELEMENTS(y, std::vector<u32>(8, 0));
}

TEST_CASE("a narrow write leaves its neighbours alone") {
    auto bytes = test::upload<u8>({77, 250, 1, 2, 77});
    accesses::add_ten(test::stream(), bytes.view(1, 3));
    CHECK_ELEMENTS(bytes, {77, 4, 11, 12, 77});
    auto shorts = test::upload<i16>({77, 32767, -1, 77});
    accesses::add_ten(test::stream(), shorts.view(1, 2));
    CHECK_ELEMENTS(shorts, {77, -32759, 9, 77});
}

TEST_CASE("a bool takes one byte") {
    auto y = test::filled(5, true);
    accesses::negate(test::stream(), test::upload<bool>({true, false, false, true}), y);
    CHECK_ELEMENTS(y, {false, true, true, false, true});
}

TEST_CASE("a unit reads at one line width what it wrote at another") {
    check_widths<u8, 4>();
    check_widths<i16, 8>();
    check_widths<f16, 2>();
    check_widths<float, 4>();
    check_widths<u64, 16>();
}

TEMPLATE_TEST_CASE("a slice at any offset is viewed as whole lines", "", u8, float) {
    const auto x = test::upload(test::counting<TestType>(20, 1));
    for (std::size_t first = 0; first < 6; ++first) {
        CAPTURE(first);
        auto y = test::filled<TestType>(19, 99);
        accesses::shifted_lines(test::stream(), x, first, y);
        const auto wanted = [&](std::size_t i) {
            if (i < first || i >= first + (19 - first) / 4 * 4) return std::size_t{99};
            return i < first + (14 - first) / 4 * 4 ? i + 1 : 0;
        };
        CHECK_ELEMENTS(y, test::tabulate<TestType>(19, wanted));
    }
}

TEST_CASE("a unit reads what it wrote by another index") {
    auto y = test::filled<u32>(1024, 7);
    auto z = test::filled<u32>(512);
    accesses::read_back(test::stream(), 1, y, z);
    CHECK_ELEMENTS(z, std::vector<u32>(512, 8));
}

TEST_CASE("a long loop runs to its end") {
    auto y = test::filled<u32>(8);
    accesses::total(test::stream(), CubeCount(1), test::filled<u32>(100'000, 1), y);
    CHECK_ELEMENTS(y, std::vector<u32>(8, 100'001));
}
