#include <bit>
#include <functional>

#include "proofs.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;

namespace {

// What a checked read gives from memory that holds 1 to n.
struct Memory {
    u32 n;
    u32 operator[](i64 index) const { return index >= 0 && index < n ? static_cast<u32>(index) + 1 : 0; }
};

std::string differs(decltype(proofs::at_most)& launch, const std::function<u32(Memory, u32, u32)>& twin) {
    constexpr u32 edges[] = {0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 32, 257, 0x8000'0000, 0x8000'0001, ~7U, ~1U, ~0U};
    std::vector<u32> pairs;
    for (const u32 a : edges) {
        for (const u32 b : edges) pairs.insert(pairs.end(), {a, b});
    }
    // No neighbour of the view is zero, so a check that has gone shows.
    const auto around = test::upload(test::tabulate<u32>(400, [](auto i) { return i < 16 ? 5000 : i - 15; }));
    for (const u32 n : {0U, 1U, 5U, 8U}) {
        std::vector<u32> wanted;
        for (std::size_t i = 0; i < pairs.size(); i += 2)
            wanted.insert(wanted.end(), {twin({n}, pairs[i], pairs[i + 1]), twin({8}, pairs[i], pairs[i + 1])});
        auto y = test::filled<u32>(pairs.size());
        launch(test::stream(), around.view(16, n), test::upload(pairs), y);
        if (const std::string how = test::difference(y, wanted); !how.empty())
            return how + ", at length " + std::to_string(n);
    }
    return {};
}

#define CHECK_READ(name, ...)                                                                  \
    CHECK(differs(proofs::name, [](Memory x, [[maybe_unused]] u32 a, [[maybe_unused]] u32 b) { \
              return __VA_ARGS__;                                                              \
          }) == test::no_difference)

u32 sum(Memory x, i64 first, i64 step) {
    u32 total = 0;
    for (i64 i = first; i < x.n; i += step) total += x[i];
    return total;
}

}  // namespace

TEST_CASE("a condition that is off by one proves nothing") {
    CHECK_READ(at_most, a <= x.n ? x[a] : 99);
    CHECK_READ(next, a < x.n ? x[a + 1] : 99);
    CHECK_READ(previous, a < x.n ? x[a - 1] : 99);
    CHECK_READ(chained, a <= b && b <= x.n ? x[a] : 99);
    CHECK_READ(difference, b <= a && a <= x.n ? x[a - b] : 99);
    CHECK_READ(past_line, (a < x.n / 4 ? x[i64{a} * 4 + std::min(b, 4U)] : 99) + (a <= x.n / 4 ? x[i64{a} * 4] : 99));
}

TEST_CASE("a condition on what may have wrapped around proves nothing") {
    CHECK_READ(wrapped_sum, a + b < x.n ? x[a] : 99);
    CHECK_READ(wrapped_product, a * 2 < x.n ? x[a] : 99);
    CHECK_READ(narrowed, a % 256 < x.n ? x[a] + x[static_cast<i8>(a)] : 99);
    CHECK_READ(widened, a >= x.n ? 99 : b == 0 ? x[a] : 0);
    CHECK_READ(both_signs, static_cast<i32>(a) < static_cast<i32>(b) ? (a < b ? x[a & 7] : 77) : b < a ? x[b & 7] : 99);
    CHECK_READ(signed_index, [&](i32 s) {
        const i32 magnitude = static_cast<i32>(s < 0 ? 0 - a : a);
        return s < static_cast<i32>(x.n) ? x[s] + x[s % 8] + x[s >> 29] + x[magnitude % 7] : 99;
    }(static_cast<i32>(a)));
}

TEST_CASE("a condition that holds on some paths proves nothing") {
    CHECK_READ(either, a < x.n || b < x.n ? x[a] : 99);
    CHECK_READ(not_both, a >= x.n && b > 3 ? 99 : x[a]);
    CHECK_READ(changed, a < x.n ? x[b > 1 ? a + b : a] : 99);
    CHECK_READ(after_branch, b > 3 && a >= x.n ? 99 : x[a]);
    CHECK_READ(after_loop, b % 2 == 1 && a >= x.n ? 99 : x[a]);
}

TEST_CASE("an index that is nearly reduced to the length is checked") {
    CHECK_READ(last, x[std::min(a, x.n - 1)] + x[a]);
    CHECK_READ(clamped, x[std::clamp(a, 1U, 8U)]);
    CHECK_READ(modulo, x[x.n == 0 ? 0 : a % x.n] + x[a % 9] + x[b == 0 ? 0 : a % b]);
    CHECK_READ(quotient, x[std::min(a, 15U) / std::max(b & 2, 1U)] + x[std::min(a, 16U) / 2]);
    CHECK_READ(masked, x[a & 8] + x[(a & 7) | (b & 8)] + x[(a & 7) + (b & 1)]);
    CHECK_READ(shifted, x[(a & 15) >> (std::max(b, 1U) % 32)] + x[std::countl_zero(a) / 4]);
}

TEST_CASE("a loop that reaches the length is checked") {
    CHECK_READ(inclusive, sum(x, 0, 1));
    CHECK_READ(descending, sum(x, 1, 1));
    CHECK_READ(in_pairs, sum(x, i64{a} + 1, 2));
}

TEST_CASE("a slice is cut to what there is, and is checked against its own end") {
    CHECK_READ(sliced, (a < b ? x[a] : 0) + (a < 2 && 2 * a + 1 < b ? x[2 * a + 1] : 0));
}

TEST_CASE("an extent that is rounded up is checked") {
    const auto x = test::upload(test::counting<u32>(8, 1));
    auto y = test::filled<u32>(7, 99);
    proofs::rounded_up(test::stream(), x.view(0, 3), y.view(0, 5));
    CHECK_ELEMENTS(y, {1, 2, 3, 0, 0, 99, 99});
}
