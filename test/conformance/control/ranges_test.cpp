#include <catch2/catch_template_test_macros.hpp>
#include <limits>

#include "ranges.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;

namespace {

__extension__ using Wide = __int128;
constexpr std::size_t room = 6;

struct Range {
    Wide begin;
    Wide end;
    Wide step;
    bool inclusive = false;
    bool reversed = false;

    [[nodiscard]] Wide count() const {
        const Wide distance = (step < 0 ? begin - end : end - begin) - (inclusive ? 0 : 1);
        return step == 0 || distance < 0 ? 0 : distance / (step < 0 ? -step : step) + 1;
    }
    Wide operator[](Wide turn) const { return begin + step * (reversed ? count() - 1 - turn : turn); }
};

}  // namespace

TEMPLATE_TEST_CASE("no range wraps around at the edges of its type", "", i8, u8, i32, u32, i64, u64) {
    using T = TestType;
    constexpr Wide low = std::numeric_limits<T>::min();  // NOLINT(bugprone-signed-char-misuse): it is a number
    constexpr Wide high = std::numeric_limits<T>::max();
    const Wide edges[] = {low, low + 2, 0, 1, 7, high / 2 + 1, high - 3, high};
    const Wide steps[] = {0, 1, 2, 5, high / 2, high, low, low < 0 ? -1 : 3, low < 0 ? -4 : 4};

    std::vector<T> limits;
    std::vector<T> indices;
    std::vector<u32> lengths;
    for (const Wide begin : edges) {
        for (const Wide end : edges) {
            for (const Wide step : steps) {
                for (const Wide limit : {begin, end, step}) limits.push_back(static_cast<T>(limit));
                for (const Range range : {Range{0, end, 1},
                                          {begin, end, 1},
                                          {begin, end, step},
                                          {begin, end, -3},
                                          {begin, end, 1, true},
                                          {begin, end, step, true},
                                          {begin, end, -1, true},
                                          {begin, end, step, false, true},
                                          {begin, end, 1, true, true}}) {
                    lengths.push_back(static_cast<u32>(std::min<Wide>(range.count(), room)));
                    for (u32 turn = 0; turn < room; ++turn)
                        indices.push_back(static_cast<T>(turn < range.count() ? range[turn] : 99));
                }
            }
        }
    }

    const auto given = test::upload(limits);
    auto seen = test::filled<T>(indices.size(), 99);
    auto counts = test::filled<u32>(lengths.size());
    ranges::forms(test::stream(), tensor(given, {limits.size() / 3, 3}), tensor(seen, {lengths.size(), room}), counts);
    CHECK_ELEMENTS(counts, lengths);
    CHECK_ELEMENTS(seen, indices);
}

TEST_CASE("unroll takes every form of range") {
    auto seen = test::filled(15, 99);
    ranges::unrolled(test::stream(), seen);
    CHECK_ELEMENTS(seen, {1, 4, 7, 2, 0, -2, 2, 1, 0, 8, 4, 0, 254, 255, 99});
}
