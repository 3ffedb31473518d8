#include <catch2/catch_template_test_macros.hpp>
#include <cmath>
#include <functional>
#include <random>

#include "lanes.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;

namespace {

__extension__ using Wide = __int128;
using Units = std::vector<std::size_t>;
constexpr int untouched = 77;

std::size_t plane_size() { return test::device().properties().plane_size; }

// The active units of the plane that holds `unit`.
Units plane_of(const std::vector<bool>& active, std::size_t unit) {
    const std::size_t first = unit / plane_size() * plane_size();
    Units units;
    for (std::size_t u = first; u < std::min(first + plane_size(), active.size()); ++u) {
        if (active[u]) units.push_back(u);
    }
    return units;
}

// Whole planes, a plane that is partly filled at every size, and scattered units.
std::vector<std::vector<bool>> crowds() {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
    return {std::vector(1, true),
            std::vector(48, true),
            std::vector(50, true),
            std::vector(128, true),
            test::tabulate<bool>(96, [](auto u) { return u % 32 == 31 || u / 32 == 1; }),
            test::tabulate<bool>(128, [&](auto) { return random() % 3 != 0; })};
}

template <class T> T narrow(Wide value) {
    if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(value);
    } else {
        return static_cast<T>(static_cast<float>(value));
    }
}

// The inputs of one lane. Floats stay small, so that every order of summing is exact; integers fill all their bytes.
template <class T> struct Inputs {
    std::vector<Wide> terms;
    std::vector<Wide> factors;

    Inputs(std::size_t units, std::size_t lane) {
        const Wide spread = std::is_integral_v<T> ? static_cast<Wide>(~0ULL >> (64 - 8 * sizeof(T))) / 255 : 1;
        for (std::size_t u = 0; u < units; ++u) {
            const auto scrambled = static_cast<Wide>((u * 37 + lane * 11 + 5) % 251);
            terms.push_back((std::is_unsigned_v<T> ? scrambled : scrambled % 61 - 30) * spread);
            factors.push_back((u + lane) % 16 == 1 ? 2 : u % 32 == 6 ? 3 : u % 3 == 0 ? -1 : 1);
        }
    }

    [[nodiscard]] std::vector<Wide> results(const Units& plane, std::size_t unit, u32 source, u32 k) const {
        const auto fold = [&](const std::vector<Wide>& values, Wide total, auto join, std::size_t below) {
            for (const std::size_t u : plane) total = u < below ? join(total, values[u]) : total;
            return total;
        };
        const auto sum = [&](std::size_t below) { return fold(terms, 0, std::plus{}, below); };
        const auto product = [&](std::size_t below) { return fold(factors, 1, std::multiplies{}, below); };
        const std::size_t lane = unit % plane_size();
        const auto from = [&](std::size_t other) {
            const std::size_t u = unit - lane + other;
            return terms[other < plane_size() && std::ranges::count(plane, u) != 0 ? u : unit];
        };
        const std::size_t all = terms.size();
        return {sum(all),
                fold(terms, terms[unit], std::ranges::min, all),
                fold(terms, terms[unit], std::ranges::max, all),
                sum(unit + 1),
                sum(unit),
                product(all),
                product(unit + 1),
                product(unit),
                terms[plane[0]],
                from(k),
                from(source),
                from(lane ^ k),
                from(lane - k),
                from(lane + k)};
    }
};

constexpr const char* operations[] = {"sum",
                                      "min",
                                      "max",
                                      "inclusive_sum",
                                      "exclusive_sum",
                                      "prod",
                                      "inclusive_prod",
                                      "exclusive_prod",
                                      "broadcast_first",
                                      "broadcast",
                                      "shuffle",
                                      "shuffle_xor",
                                      "shuffle_up",
                                      "shuffle_down"};
constexpr const char* vote_names[] = {"elect",
                                      "all",
                                      "any",
                                      "ballot_count",
                                      "ballot_rank",
                                      "broadcast_first of a tuple",
                                      "ballot[0]",
                                      "ballot[1]",
                                      "ballot[2]",
                                      "ballot[3]"};

// The first row that differs, by name.
template <class T>
std::string differs(const Buffer<T>& table, const std::vector<T>& wanted, std::span<const char* const> rows) {
    const std::vector<T> got = table.download();
    const auto width = std::ssize(got) / std::ssize(rows);
    for (std::ptrdiff_t row = 0; row < std::ssize(rows); ++row) {
        const auto cut = [&](const std::vector<T>& all) {
            return std::vector(all.begin() + row * width, all.begin() + (row + 1) * width);
        };
        if (const std::string how = test::difference(cut(got), cut(wanted)); !how.empty())
            return rows.begin()[row] + how;
    }
    return {};
}

template <class T, class Launch>
std::string differs(const std::vector<bool>& active, std::size_t lanes, Launch launch) {
    const std::size_t units = active.size();
    const auto sources =
        test::tabulate<u32>(units, [](auto u) { return u % 11 == 0 ? 1000 + u : u * 7 % (plane_size() + 2); });
    for (const u32 k : {0U, 1U, 3U, 6U, 31U, 33U, ~0U}) {
        std::vector<T> terms(units * lanes);
        std::vector<T> factors(units * lanes);
        std::vector<T> wanted(std::size(operations) * units * lanes, narrow<T>(untouched));
        auto y = test::upload(wanted);
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            const Inputs<T> inputs(units, lane);
            for (std::size_t u = 0; u < units; ++u) {
                terms[u * lanes + lane] = narrow<T>(inputs.terms[u]);
                factors[u * lanes + lane] = narrow<T>(inputs.factors[u]);
                if (!active[u]) continue;
                std::size_t row = 0;
                for (const Wide result : inputs.results(plane_of(active, u), u, sources[u], k))
                    wanted[(row++ * units + u) * lanes + lane] = narrow<T>(result);
            }
        }
        launch(test::upload(active), test::upload(terms), test::upload(factors), test::upload(sources), k, y.view());
        if (const std::string how = differs(y, wanted, operations); !how.empty())
            return how + ", among " + std::to_string(units) + " units with k = " + std::to_string(k);
    }
    return {};
}

template <class T> constexpr std::size_t lanes_for = std::is_same_v<T, i16> ? 4 : std::is_same_v<T, f16> ? 2 : 1;

std::vector<u32> votes_of(const std::vector<bool>& active, const std::vector<bool>& ayes) {
    std::vector<u32> table(std::size(vote_names) * active.size(), untouched);
    for (std::size_t unit = 0; unit < active.size(); ++unit) {
        if (!active[unit]) continue;
        const Units plane = plane_of(active, unit);
        u32 count = 0;
        u32 rank = 0;
        u32 words[4] = {};
        for (const std::size_t u : plane) {
            if (!ayes[u]) continue;
            ++count;
            rank += u < unit ? 1 : 0;
            words[u % plane_size() / 32] |= 1U << u % plane_size() % 32;
        }
        const u32 column[] = {plane[0] == unit,
                              count == plane.size(),
                              count != 0,
                              count,
                              rank,
                              ayes[plane[0]],
                              words[0],
                              words[1],
                              words[2],
                              words[3]};
        for (std::size_t row = 0; row < std::size(column); ++row) table[row * active.size() + unit] = column[row];
    }
    return table;
}

}  // namespace

TEMPLATE_TEST_CASE("plane operations in whole planes", "", i32, float, u64, i16) {
    const auto launch = [](const auto&... arguments) { lanes::whole(test::stream(), CubeCount(1), arguments...); };
    CHECK(differs<TestType>(std::vector(128, true), lanes_for<TestType>, launch) == test::no_difference);
}

TEMPLATE_TEST_CASE("plane operations act on the active units", "", u8, i32, u32, i64, f16, double) {
    for (const std::vector<bool>& active : crowds()) {
        const auto launch = [&](const auto&... arguments) {
            lanes::some(test::stream(), CubeCount(1), CubeDim(active.size()), arguments...);
        };
        CHECK(differs<TestType>(active, lanes_for<TestType>, launch) == test::no_difference);
    }
}

TEST_CASE("votes and ballots count the active units") {
    for (const std::vector<bool>& active : crowds()) {
        const std::size_t units = active.size();
        for (const auto& ayes :
             {active, std::vector(units, false), test::tabulate<bool>(units, [](auto u) { return u * u % 7 > 1; })}) {
            CAPTURE(units);
            auto y = test::filled<u32>(std::size(vote_names) * units, untouched);
            lanes::some_votes(test::stream(),
                              CubeCount(1),
                              CubeDim(units),
                              test::upload(active),
                              test::upload(ayes),
                              y);
            CHECK(differs(y, votes_of(active, ayes), vote_names) == test::no_difference);
            if (units != 128) continue;
            lanes::whole_votes(test::stream(), CubeCount(1), test::upload(active), test::upload(ayes), y);
            CHECK(differs(y, votes_of(std::vector(units, true), ayes), vote_names) == test::no_difference);
        }
    }
}

TEMPLATE_TEST_CASE("the extremes of a plane and of a cube pass over NaN", "", f16, bf16, f32, f64) {
    constexpr u32 units = 200;
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    constexpr float infinity = std::numeric_limits<float>::infinity();
    const std::function<float(std::size_t)> patterns[] = {
        [&](auto u) { return u % 3 == 0 ? nan : static_cast<float>(u * 37 % 61) - 30; },
        [&](auto u) { return u == 70 ? -5 : -nan; },
        [&](auto u) { return u % 2 == 0 ? nan
                             : u < 64   ? infinity
                                        : -infinity; },
        [&](auto) { return nan; }};
    const std::vector everyone(units, true);
    for (const auto& pattern : patterns) {
        const auto x = test::upload(test::tabulate<TestType>(units, [&](auto u) { return TestType(pattern(u)); }));
        auto y = test::device().allocate<TestType>(std::size_t{4} * units);
        lanes::extremes(test::device().stream(), CubeCount(1), CubeDim(units), x, y);

        const Units cube = test::counting<std::size_t>(units);
        const auto wanted = [&](std::size_t i) {
            float extreme = nan;
            for (const std::size_t u : i / units < 2 ? plane_of(everyone, i % units) : cube)
                extreme = i / units % 2 == 0 ? std::fmin(extreme, pattern(u)) : std::fmax(extreme, pattern(u));
            return extreme;
        };
        const auto comparable = [](float value) { return std::isnan(value) ? untouched : value; };
        const std::vector<TestType> got = y.download();
        CHECK_ELEMENTS(
            test::tabulate<float>(got.size(), [&](auto i) { return comparable(static_cast<float>(got[i])); }),
            test::tabulate<float>(got.size(), [&](auto i) { return comparable(wanted(i)); }));
    }
}
