#include <functional>
#include <map>

#include "divergence.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;

namespace {

// A place in a kernel, then the turns of the loops around it. Units of a plane meet where they have the same.
using Meeting = std::vector<u32>;

struct Unit {
    u32 position;
    u32 x;
    std::vector<Meeting> meetings{};
    bool ended = false;

    template <class... Turns> void meet(u32 place, Turns... turns) { meetings.push_back({place, turns...}); }
};

u32 plane_width() { return test::device().properties().plane_size; }

// The first unit of this one's plane. Only `over` has more than one cube here, and its cubes have 256 units.
u32 plane_of(u32 position) { return position - position % 256 % plane_width(); }

std::vector<u32> seeds_for(std::size_t units) {
    return test::tabulate<u32>(units, [](auto u) { return (u + 1) * 0x9E37'79B9 >> 7; });
}

std::vector<u32> traces_of(const std::vector<u32>& seeds, const std::function<void(Unit&)>& twin) {
    std::vector<Unit> units;
    std::map<std::pair<u32, Meeting>, u32> sums;
    for (u32 position = 0; position < seeds.size(); ++position) {
        Unit& unit = units.emplace_back(Unit{position, seeds[position]});
        twin(unit);
        if (!unit.ended) unit.meet(99);
        for (const Meeting& meeting : unit.meetings) sums[{plane_of(position), meeting}] += unit.x;
    }
    return test::tabulate<u32>(units.size(), [&](auto u) {
        u32 trace = 0;
        for (const Meeting& meeting : units[u].meetings)
            trace = trace * 31 + sums[{plane_of(units[u].position), meeting}];
        return trace;
    });
}

std::string differs(void (*any)(const Stream&, CubeCount, CubeDim, View<const u32>, View<u32>),
                    void (*fixed)(const Stream&, CubeCount, View<const u32>, View<u32>),
                    const std::function<void(Unit&)>& twin) {
    for (const std::size_t units : {128U, 48U, 50U}) {
        const std::vector<u32> seeds = seeds_for(units);
        auto traces = test::filled<u32>(units);
        if (units == 128) {
            fixed(test::stream(), CubeCount(1), test::upload(seeds), traces);
        } else {
            any(test::stream(), CubeCount(1), CubeDim(units), test::upload(seeds), traces);
        }
        if (const std::string how = test::difference(traces, traces_of(seeds, twin)); !how.empty())
            return how + ", among " + std::to_string(units) + " units";
    }
    return {};
}

#define CHECK_MEETINGS(name, ...) test::check_same(#name, differs(divergence::name, divergence::name, __VA_ARGS__))

void jumps(Unit& u) {
    for (u32 i = 0; i < 4; ++i) {
        if ((u.x + i) % 3 == 0) {
            u.meet(0, i);
            continue;
        }
        u.meet(1, i);
        u.meet(u.x % 7 == i ? 2 : 3, i);
        if (u.x % 7 == i) break;
    }
}

}  // namespace

TEST_CASE("units part at if_, switch_ and &&, and meet again after them") {
    CHECK_MEETINGS(branches, [](Unit& u) {
        u.meet(u.x % 2);
        if (u.x % 2 == 0) {
            u.meet(u.x % 3 == 0 ? 2 : 3);
            u.meet(4);
        }
        u.meet(u.x % 5 == 1 ? 5 : u.x % 5 % 3 == 0 ? 6 : 7);
        if (u.x % 7 < 4) u.meet(8);
        if (u.x % 7 < 4 && u.x % 3 == 1) u.meet(9);
    });
}

TEST_CASE("a condition on a position parts a plane only where it falls inside it") {
    CHECK_MEETINGS(by_position, [](Unit& u) {
        u.meet(u.position < 32 ? 0 : 1);
        u.meet(u.position <= 32 ? 2 : 3);
        if (u.position / 16 == 1) u.meet(4);
        if (u.position / plane_width() == 1) u.meet(5);
        if (u.position % plane_width() != 0) u.meet(6);
    });
}

TEST_CASE("units meet turn by turn in loops of different lengths") {
    CHECK_MEETINGS(trips, [](Unit& u) {
        for (u32 i = 0; i < u.x % 4; ++i) {
            for (u32 j = i; j < u.x % 3; ++j) u.meet(0, i, j);
            u.meet(1, i);
        }
    });
    CHECK_MEETINGS(through_variable, [](Unit& u) {
        for (u32 i = 0; i <= u.x % 3; ++i) u.meet(0, i);
    });
    CHECK_MEETINGS(peeling, [](Unit& u) { u.meet(u.x % 3); });
}

TEST_CASE("a unit is back for the next turn after continue_, and after the loop after break_") {
    CHECK_MEETINGS(jumps, jumps);
    CHECK_MEETINGS(unrolled_jumps, jumps);
}

TEST_CASE("a unit is back after the fn that it returned from") {
    CHECK_MEETINGS(returns, [](Unit& u) {
        for (u32 i = 0; i < 2; ++i) {
            for (u32 j = 0; j < std::min((u.x + i) % 5, 3U); ++j) u.meet(0, i, j);
            if ((u.x + i) % 5 >= 3) u.meet(1, i);
            u.meet(2, i);
        }
    });
}

TEST_CASE("a unit that has ended is never active again") {
    CHECK_MEETINGS(ends, [](Unit& u) {
        u.ended = true;
        if (u.x % 11 == 0) return;
        u.meet(0);
        if (u.x % 13 < 3) return;
        u.meet(1);
        for (u32 i = 0; i < u.x % 4; ++i) {
            u.meet(u.x % 5 == i ? 2 : 3, i);
            if (u.x % 5 == i) return;
        }
        u.ended = false;
    });
}

TEST_CASE("the surplus units of over are inactive") {
    const std::vector<u32> seeds = seeds_for(301);
    auto traces = test::filled<u32>(seeds.size());
    divergence::surplus(test::stream(), test::upload(seeds), traces);
    CHECK_ELEMENTS(traces, traces_of(seeds, [](Unit&) {}));
}

TEST_CASE("sync_plane shows the active units each other's writes") {
    auto x = test::upload(test::counting<u32>(48));
    divergence::neighbours(test::stream(), CubeCount(1), x);
    CHECK_ELEMENTS(x, test::tabulate<u32>(48, [](auto u) {
                       const auto lane = u % plane_width();
                       return lane % 4 < 2 && (lane | 1) < plane_width() ? u - lane + (lane ^ 1) : u;
                   }));
}
