#include <catch2/catch_template_test_macros.hpp>
#include <limits>

#include "atomics.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;

namespace {

constexpr std::size_t units = 96;

template <class T> using Contender = void(const Stream&, CubeCount, View<const T>, View<T>, View<T>);

// Distinct and never zero. Integers have both signs, or the top bit, and reach into their upper half.
template <class T> std::vector<T> contending_values() {
    return test::tabulate<T>(units, [](auto u) {
        const i64 small = static_cast<i64>(u * 37 % units) * 4 - 151;
        return std::is_integral_v<T> ? small * ((i64{1} << (sizeof(T) * 4 + 2)) + 2) : small;
    });
}

template <class T> std::vector<T> sorted(std::vector<T> values) {
    std::ranges::sort(values);
    return values;
}

template <class T> void check_contention(Contender<T>& launch, CubeCount count) {
    const std::vector<T> values = contending_values<T>();
    std::vector<T> wanted{0, 0, 0, 0, 0, 9, 9, 0, 0, static_cast<T>(-1), 0, 0};
    auto cells = test::upload(wanted);
    auto olds = test::filled<T>(4 * units);
    launch(test::stream(), count, test::upload(values), cells, olds);
    const std::vector<T> got = cells.download();
    const auto row = [&](std::size_t r) { return olds.view(r * units, units).download(); };
    const auto is_value = [&](T value) { return std::ranges::count(values, value) == 1; };

    CHECK_ELEMENTS(sorted(row(0)), test::counting<T>(units));

    // Each value that was put in came out once, or is still there.
    std::vector<T> taken = row(1);
    std::vector<T> put = values;
    taken.push_back(got[1]);
    put.push_back(0);
    CHECK_ELEMENTS(sorted(taken), sorted(put));

    // One unit found the zero, and all others its value.
    CHECK(is_value(got[2]));
    CHECK_ELEMENTS(row(2), test::tabulate<T>(units, [&](auto u) { return values[u] == got[2] ? 0 : got[2]; }));

    CHECK(is_value(got[3]));
    CHECK(std::ranges::all_of(row(3), is_value));

    std::copy(got.begin() + 1, got.begin() + 4, wanted.begin() + 1);
    // Signed sums wrap.
    using Sum = std::conditional_t<std::is_integral_v<T>, u64, T>;
    for (const T value : values) {
        wanted[0] += 1;
        wanted[4] = static_cast<T>(static_cast<Sum>(wanted[4]) - static_cast<Sum>(value));
        wanted[5] = std::min(wanted[5], value);
        wanted[6] = std::max(wanted[6], value);
        wanted[7] = static_cast<T>(static_cast<Sum>(wanted[7]) + 3 * static_cast<Sum>(value));
        wanted[8] += 2;
        if constexpr (std::is_integral_v<T>) {
            wanted[9] &= value;
            wanted[10] |= value;
            wanted[11] ^= value;
        }
    }
    CHECK_ELEMENTS(got, wanted);
}

void check_publishing(void (*across)(const Stream&, CubeCount, View<u32>, View<u32>, View<u32>),
                      void (*within)(const Stream&, CubeCount, View<u32>)) {
    auto parts = test::filled<u32>(4000);
    auto counter = test::filled<u32>(1);
    auto totals = test::filled<u32>(2);
    across(test::stream(), CubeCount(500), parts, counter, totals.view(0, 1));
    within(test::stream(), CubeCount(1), totals.view(1, 1));
    CHECK_ELEMENTS(totals, {4000 * 4001 / 2, 256 * 257 / 2});
}

}  // namespace

TEMPLATE_TEST_CASE("atomics in a buffer lose no update, and return the old value", "", i32, u32, i64, u64, float,
                   double) {
    check_contention<TestType>(atomics::in_buffer, CubeCount(4));
}

TEMPLATE_TEST_CASE("atomics in a shared array lose no update, and return the old value", "", i32, u32, i64, u64, float,
                   double) {
    check_contention<TestType>(atomics::in_shared, CubeCount(1));
}

TEMPLATE_TEST_CASE("atomic_min and atomic_max pass over NaN", "", float, double) {
    constexpr TestType nan = std::numeric_limits<TestType>::quiet_NaN();
    auto values = test::counting<TestType>(24, -5);
    values[0] = values[23] = nan;
    auto cells = test::upload<TestType>({0, 0, 0, 0, 0, nan, 3, 0, 0});
    auto olds = test::filled<TestType>(units);
    atomics::in_buffer(test::stream(), CubeCount(1), test::upload(values), cells, olds);
    CHECK_ELEMENTS(cells.view(5, 2).download(), {-4, 17});
}

TEST_CASE("a unit's atomic and plain accesses to one float happen in order") {
    auto x = test::filled<float>(3);
    atomics::mixed(test::stream(), CubeCount(1), test::filled<u32>(2), x);
    CHECK_ELEMENTS(x, {2, 1, 2});
}

TEST_CASE("an acq_rel atomic publishes plain writes") { check_publishing(atomics::acq_rel, atomics::acq_rel); }

TEST_CASE("a release and an acquire publish plain writes") { check_publishing(atomics::apart, atomics::apart); }

TEST_CASE("fences around a relaxed atomic publish plain writes") { check_publishing(atomics::fences, atomics::fences); }

TEST_CASE("sync_cube publishes writes to a buffer") {
    auto x = test::filled<u32>(100);
    atomics::through_buffer(test::stream(), CubeCount(1), x);
    CHECK_ELEMENTS(x, test::tabulate<u32>(100, [](auto u) { return 198 - u; }));
}
